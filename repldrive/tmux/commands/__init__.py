"""tmux's commands. Importing this registers them all."""

from repldrive.tmux.commands import (  # noqa: F401
    bindings,
    buffers,
    capturing,
    choosing,
    clients,
    copying,
    layouts,
    listing,
    moving,
    overlays,
    panes,
    popups,
    sending,
    sessions,
    settings,
    shell,
    windows,
)
