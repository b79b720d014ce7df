"""tmux 3.3's options and hooks: where each belongs, what it may hold, and its default."""

from __future__ import annotations

from typing import Literal, NamedTuple

from repldrive.process.environment import TERM
from repldrive.tmux import status_format
from repldrive.tmux.text import MAX_INT

#: A pane's option can also be set for its window.
Level = Literal["server", "session", "window", "pane"]


class Option(NamedTuple):
    level: Level
    kind: str
    default: str
    choices: tuple[str, ...] = ()
    low: int = 0
    high: int = MAX_INT


# A row is the name, the kind and the default. The kind may be choices, as a|b, or a number's range, as 1..9.
_SERVER = f"""
backspace key C-?
buffer-limit 1.. 50
command-alias list split-pane=split-window,splitp=split-window,server-info=show-messages -JT,info=show-messages -JT,\
choose-window=choose-tree -w,choose-session=choose-tree -s
copy-command string
default-terminal string {TERM}
editor string vi
escape-time 0.. 500
exit-empty flag on
exit-unattached flag off
extended-keys off|on|always off
focus-events flag off
history-file string
message-limit 0.. 1000
prompt-history-limit 0.. 100
set-clipboard off|external|on external
terminal-overrides list
terminal-features list xterm*:clipboard:ccolour:cstyle:focus:title,screen*:title
user-keys list
"""
_SESSION = """
activity-action none|any|current|other other
assume-paste-time 0.. 1
base-index 0.. 0
bell-action none|any|current|other any
default-command string
default-shell string
default-size size 80x24
destroy-unattached flag off
detach-on-destroy off|on|no-detached on
display-panes-active-colour colour red
display-panes-colour colour blue
display-panes-time 1.. 1000
display-time 0.. 750
history-limit 0.. 2000
key-table string root
lock-after-time 0.. 0
lock-command string lock -np
message-command-style style bg=black,fg=yellow
message-style style bg=yellow,fg=black
mouse flag off
prefix key C-b
prefix2 key None
renumber-windows flag off
repeat-time 0..32767 500
set-titles flag off
set-titles-string string #S:#I:#W - "#T" #{session_alerts}
silence-action none|any|current|other other
status off|on|2|3|4|5 on
status-bg colour default
status-fg colour default
status-format words
status-interval 0.. 15
status-justify left|centre|right|absolute-centre left
status-keys emacs|vi emacs
status-left string [#{session_name}]\x20
status-left-length 0..32767 10
status-left-style style default
status-position top|bottom bottom
status-right string "#{=21:pane_title}" %H:%M %d-%b-%y
status-right-length 0..32767 40
status-right-style style default
status-style style bg=green,fg=black
update-environment words DISPLAY KRB5CCNAME SSH_ASKPASS SSH_AUTH_SOCK SSH_AGENT_PID SSH_CONNECTION WINDOWID XAUTHORITY
visual-activity off|on|both off
visual-bell off|on|both off
visual-silence off|on|both off
word-separators string !"#$%&'()*+,-./:;<=>?@[\\]^`{|}~
"""
_WINDOW = """
aggressive-resize flag off
automatic-rename flag on
automatic-rename-format string #{?pane_in_mode,[tmux],#{pane_current_command}}#{?pane_dead,[dead],}
clock-mode-colour colour blue
clock-mode-style 12|24 24
copy-mode-match-style style bg=cyan,fg=black
copy-mode-current-match-style style bg=magenta,fg=black
copy-mode-mark-style style bg=red,fg=black
fill-character string
main-pane-height string 24
main-pane-width string 80
mode-keys emacs|vi emacs
mode-style style bg=yellow,fg=black
monitor-activity flag off
monitor-bell flag on
monitor-silence 0.. 0
other-pane-height string 0
other-pane-width string 0
pane-active-border-style style #{?pane_in_mode,fg=yellow,#{?synchronize-panes,fg=red,fg=green}}
pane-base-index 0..65535 0
pane-border-indicators off|colour|arrows|both colour
pane-border-lines single|double|heavy|simple|number single
pane-border-status off|top|bottom off
pane-border-style style default
popup-style style default
popup-border-style style default
popup-border-lines single|double|heavy|simple|rounded|padded|none single
window-size largest|smallest|manual|latest latest
window-status-activity-style style reverse
window-status-bell-style style reverse
window-status-current-format string #I:#W#{?window_flags,#{window_flags}, }
window-status-current-style style default
window-status-format string #I:#W#{?window_flags,#{window_flags}, }
window-status-last-style style default
window-status-separator string \x20
window-status-style style default
wrap-search flag on
xterm-keys flag on
"""
_PANE = """
allow-passthrough flag off
allow-rename flag off
alternate-screen flag on
cursor-colour colour none
cursor-style default|blinking-block|block|blinking-underline|underline|blinking-bar|bar default
pane-border-format string #{?pane_active,#[reverse],}#{pane_index}#[default] "#{pane_title}"
pane-colours words
remain-on-exit off|on|failed off
remain-on-exit-format string Pane is dead (#{?#{!=:#{pane_dead_status},},status #{pane_dead_status},}\
#{?#{!=:#{pane_dead_signal},},signal #{pane_dead_signal},}, #{t:pane_dead_time})
scroll-on-clear flag on
synchronize-panes flag off
window-active-style style default
window-style style default
"""
_AFTER = (
    "bind-key capture-pane copy-mode display-message display-panes kill-pane list-buffers list-clients list-keys "
    "list-panes list-sessions list-windows load-buffer lock-server new-session new-window paste-buffer pipe-pane queue "
    "refresh-client rename-session rename-window resize-pane resize-window save-buffer select-layout select-pane "
    "select-window send-keys set-buffer set-environment set-hook set-option show-environment show-messages "
    "show-options split-window unbind-key"
)
_HOOKS: dict[Level, str] = {
    "session": " ".join(f"after-{name}" for name in _AFTER.split())
    + " alert-activity alert-bell alert-silence client-active client-attached client-detached client-focus-in "
    "client-focus-out client-resized client-session-changed session-closed session-created session-renamed "
    "session-window-changed window-linked window-unlinked",
    "pane": "pane-died pane-exited pane-focus-in pane-focus-out pane-mode-changed pane-set-clipboard "
    "pane-title-changed",
    "window": "window-layout-changed window-pane-changed window-renamed window-resized",
}
_ROWS: dict[Level, str] = {"server": _SERVER, "session": _SESSION, "window": _WINDOW, "pane": _PANE}


def _option(level: Level, kind: str, default: str = "") -> Option:
    if "|" in kind:
        return Option(level, "choice", default, tuple(kind.split("|")))
    low, dots, high = kind.partition("..")
    return (
        Option(level, "number", default, (), int(low), int(high or MAX_INT)) if dots else Option(level, kind, default)
    )


OPTIONS = {
    name: _option(level, *rest)
    for level, rows in _ROWS.items()
    for name, *rest in (row.split(" ", 2) for row in rows.splitlines() if row)
} | {name: Option(level, "hook", "") for level, names in _HOOKS.items() for name in names.split()}
OPTIONS["status-format"] = Option("session", "words", "\n".join(status_format.ROWS))

#: They can be set and shown, as a tmux.conf expects, and have no effect. A server's messages say so.
INERT = frozenset(
    "allow-passthrough allow-rename assume-paste-time backspace client-active client-focus-in client-focus-out "
    "cursor-colour cursor-style escape-time extended-keys fill-character focus-events history-file lock-after-time "
    "lock-command message-command-style message-limit pane-border-indicators pane-colours status-keys "
    "terminal-features terminal-overrides user-keys xterm-keys".split()
)
