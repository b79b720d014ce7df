"""tmux's commands. Importing this registers them all."""

from repldrive.tmux.commands import (  # noqa: F401
    bindings,
    buffers,
    capturing,
    clients,
    listing,
    moving,
    panes,
    sending,
    sessions,
    settings,
    shell,
    windows,
)
