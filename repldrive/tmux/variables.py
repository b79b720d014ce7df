"""The variables of formats. Each is worked out only if it is asked for."""

from __future__ import annotations

import getpass
import os
import re
import socket
import sys
from collections.abc import Callable
from functools import cached_property

from repldrive.console.copying.mode import CopyMode
from repldrive.protocol.panes import InspectJob, MeasureHistory, ScreenFacts
from repldrive.tmux.invocation import VERSION
from repldrive.tmux.layout import notation
from repldrive.tmux.model import Buffer, Client, Session, Target
from repldrive.tmux.modes import Copying
from repldrive.tmux.state import State
from repldrive.tmux.text import decode, quote, visible
from repldrive.vt.modes import MOUSE_TRACKING, Mode

#: Bytes of a buffer that its sample shows.
SAMPLE = 200


class Place:
    """A target, with what is known of its pane."""

    def __init__(self, state: State, target: Target) -> None:
        self.state = state
        self.session, self.link, self.pane, _ = target
        self.window = target.window

    @cached_property
    def screen(self) -> ScreenFacts:
        return self.state.screen(self.pane)

    @cached_property
    def job(self) -> tuple[str, str]:
        return self.state.ask(InspectJob(self.pane.ref), ("", ""))

    @cached_property
    def history(self) -> tuple[int, int]:
        return self.state.ask(MeasureHistory(self.pane.ref), (0, 0))

    @property
    def group(self) -> list[Session]:
        return [other for other in self.state.sessions if other.links is self.session.links]

    @property
    def holders(self) -> list[Session]:
        return [other for other in self.state.ordered_sessions() for link in other.links if link.window is self.window]

    @property
    def viewers(self) -> list[Client]:
        return [client for client in self.state.clients if client.session.current.window is self.window]

    @property
    def flags(self) -> str:
        session, link = self.session, self.link
        marks = {"#": "activity" in link.alerts, "!": "bell" in link.alerts, "~": "silence" in link.alerts}
        marks |= {"*": link is session.current, "-": session.visited[:1] == [link]}
        marks |= {"M": self.state.marked in self.window.panes, "Z": self.window.is_zoomed}
        return "".join(mark for mark, holds in marks.items() if holds)

    @property
    def alerts(self) -> str:
        marks = {"activity": "#", "bell": "!", "silence": "~"}
        alerted = (link for link in self.session.links if link.alerts)
        return ",".join(f"{link.index}{''.join(marks[kind] for kind in sorted(link.alerts))}" for link in alerted)

    def is_at_edge(self, edge: str) -> bool:
        box, titles = self.pane.box, self.window.layout.titles
        return box.top == (titles == edge) if edge == "top" else box.bottom == self.window.size.rows - (titles == edge)

    @property
    def activity(self) -> float:
        return max(self.window.created_at, *(self.state.screen(pane).last_output_at or 0 for pane in self.window.panes))


def program_name(command: str) -> str:
    """The name that a window takes from a command line."""
    word = command if sys.platform == "win32" else command.lstrip('"').removeprefix("exec ").lstrip(" -").split(" ")[0]
    return re.sub(r"(?i)\.exe$", "", os.path.basename(word) if os.path.isabs(word) else word).rstrip('"')


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # an id with no name, as in a container
        return ""


def _mode(*modes: Mode) -> Callable[[Place], object]:
    return lambda p: not p.screen.modes.isdisjoint(modes)


def _copying(value: Callable[[CopyMode], object]) -> Callable[[Place], object]:
    return lambda p: value(p.pane.mode.view) if isinstance(p.pane.mode, Copying) else None


def _client_flags(client: Client) -> str:
    control = client.control
    flags = {"attached": True, "focused": True, "control-mode": control, "ignore-size": client.ignores_size}
    if control:
        flags |= {"no-output": not control.takes_output, "wait-exit": control.waits_at_exit}
        flags[f"pause-after={control.pause_after or 0:g}"] = control.pause_after is not None
    return ",".join(
        name for name, is_on in (flags | {"read-only": client.is_read_only, "UTF-8": True}).items() if is_on
    )


def _names(things: list[Session] | list[Client]) -> str:
    return ",".join(thing.name for thing in things)


def _grouped(value: Callable[[Place], object]) -> Callable[[Place], object]:
    return lambda p: None if p.session.group is None else value(p)


OF_SERVER: dict[str, Callable[[State], object]] = {
    "config_files": lambda s: ",".join(s.config_files),
    "host": lambda _: socket.gethostname(),
    "host_short": lambda _: socket.gethostname().partition(".")[0],
    "next_session_id": lambda s: f"${s.counts['session']}",
    "pid": lambda _: os.getpid(),
    "socket_path": lambda s: s.socket_path,
    "start_time": lambda s: s.started_at,
    "uid": lambda _: getattr(os, "getuid", lambda: None)(),
    "user": lambda _: _user(),
    "version": lambda _: VERSION,
}

OF_PLACE: dict[str, Callable[[Place], object]] = {
    "active_window_index": lambda p: p.session.current.index,
    "last_window_index": lambda p: p.session.links[-1].index,
    "session_activity": lambda p: p.session.active_at,
    "session_attached": lambda p: len(p.state.clients_of(p.session)),
    "session_attached_list": lambda p: _names(p.state.clients_of(p.session)) or None,
    "session_created": lambda p: p.session.created_at,
    "session_group": lambda p: p.session.group,
    "session_group_attached": _grouped(lambda p: sum(len(p.state.clients_of(other)) for other in p.group)),
    "session_group_list": _grouped(lambda p: _names(p.group)),
    "session_group_size": _grouped(lambda p: len(p.group)),
    "session_grouped": lambda p: p.session.group is not None,
    "session_id": lambda p: f"${p.session.id}",
    "session_last_attached": lambda p: p.session.attached_at or None,
    "session_many_attached": lambda p: len(p.state.clients_of(p.session)) > 1,
    "session_marked": lambda p: bool(p.state.marked and p.session.link_of(p.state.marked.window)),
    "session_name": lambda p: p.session.name,
    "session_path": lambda p: p.session.folder,
    "session_stack": lambda p: ",".join(str(link.index) for link in (p.session.current, *p.session.visited)),
    "session_windows": lambda p: len(p.session.links),
    "window_active": lambda p: p.link is p.session.current,
    "window_active_clients": lambda p: len(p.viewers),
    "window_active_clients_list": lambda p: _names(p.viewers) or None,
    "window_active_sessions": lambda p: sum(other.current.window is p.window for other in set(p.holders)),
    "window_active_sessions_list": lambda p: _names([s for s in p.holders if s.current.window is p.window]) or None,
    "window_activity": lambda p: p.activity,
    "window_end_flag": lambda p: p.link is p.session.links[-1],
    "window_flags": lambda p: p.flags.replace("#", "##"),
    "window_height": lambda p: p.window.size.rows,
    "window_id": lambda p: f"@{p.window.id}",
    "window_index": lambda p: p.link.index,
    "window_last_flag": lambda p: "-" in p.flags,
    "window_layout": lambda p: p.window.layout_text,
    "window_linked": lambda p: len(p.holders) > len(p.group),
    "window_linked_sessions": lambda p: len(p.holders),
    "window_linked_sessions_list": lambda p: _names(p.holders),
    "window_marked_flag": lambda p: "M" in p.flags,
    "window_name": lambda p: p.window.name,
    "window_panes": lambda p: len(p.window.panes),
    "window_raw_flags": lambda p: p.flags,
    "window_stack_index": lambda p: p.session.visited.index(p.link) + 1 if p.link in p.session.visited else 0,
    "window_start_flag": lambda p: p.link is p.session.links[0],
    "window_visible_layout": lambda p: notation.write(p.window.visible_layout, lambda pane: pane.id),
    "window_width": lambda p: p.window.size.cols,
    "alternate_on": _mode(Mode.ALT_SCREEN),
    "alternate_saved_x": lambda p: p.screen.covered_cursor[1],
    "alternate_saved_y": lambda p: p.screen.covered_cursor[0],
    "cursor_character": lambda p: p.screen.under_cursor,
    "cursor_flag": _mode(Mode.CURSOR_VISIBLE),
    "cursor_x": lambda p: p.screen.cursor[1],
    "cursor_y": lambda p: p.screen.cursor[0],
    "history_bytes": lambda p: p.history[1],
    "history_limit": lambda p: p.pane.history_limit,
    "history_size": lambda p: p.history[0],
    "insert_flag": _mode(Mode.INSERT),
    "keypad_cursor_flag": _mode(Mode.APP_CURSOR),
    "keypad_flag": _mode(Mode.APP_KEYPAD),
    "mouse_all_flag": _mode(Mode.MOUSE_MOTION),
    "mouse_any_flag": _mode(*MOUSE_TRACKING),
    "mouse_button_flag": _mode(Mode.MOUSE_DRAG),
    "mouse_sgr_flag": _mode(Mode.MOUSE_SGR),
    "mouse_standard_flag": _mode(Mode.MOUSE_CLICK),
    "origin_flag": _mode(Mode.ORIGIN),
    "pane_active": lambda p: p.pane is p.window.active,
    "pane_bottom": lambda p: p.pane.box.bottom - 1,
    "pane_current_command": lambda p: program_name(p.job[0] or " ".join(p.pane.command) or p.pane.shell),
    "pane_current_path": lambda p: p.job[1],
    "pane_dead": lambda p: p.pane.died_at is not None,
    "pane_dead_signal": lambda p: -code if (code := p.pane.exit_code) and code < 0 else None,
    "pane_dead_status": lambda p: code if (code := p.pane.exit_code) is not None and code >= 0 else None,
    "pane_dead_time": lambda p: p.pane.died_at,
    "pane_height": lambda p: p.screen.rows or p.pane.box.rows,
    "pane_id": lambda p: f"%{p.pane.id}",
    "pane_index": lambda p: p.pane.index,
    "pane_input_off": lambda p: not p.pane.takes_input,
    "pane_last": lambda p: p.pane is p.window.last,
    "pane_marked": lambda p: p.pane is p.state.marked,
    "pane_marked_set": lambda p: p.state.marked is not None,
    "pane_path": lambda p: p.screen.directory,
    "pane_pid": lambda p: p.pane.ref.pid,
    "pane_pipe": lambda p: p.pane.pipe is not None,
    "pane_right": lambda p: p.pane.box.right - 1,
    "pane_start_command": lambda p: " ".join(map(quote, p.pane.command)),
    "pane_start_path": lambda p: p.pane.folder,
    "pane_synchronized": lambda p: p.pane.options.is_on("synchronize-panes"),
    "pane_title": lambda p: p.screen.title or socket.gethostname(),
    "pane_tty": lambda p: p.screen.terminal,
    "pane_width": lambda p: p.screen.cols or p.pane.box.cols,
    "repldrive_name": lambda p: p.pane.ref.name,
    "scroll_region_lower": lambda p: p.screen.region[1],
    "scroll_region_upper": lambda p: p.screen.region[0],
    "wrap_flag": _mode(Mode.AUTO_WRAP),
    "pane_left": lambda p: p.pane.box.left,
    "pane_top": lambda p: p.pane.box.top,
    "pane_at_left": lambda p: p.pane.box.left == 0,
    "pane_at_right": lambda p: p.pane.box.right == p.window.size.cols,
    "pane_at_top": lambda p: p.is_at_edge("top"),
    "pane_at_bottom": lambda p: p.is_at_edge("bottom"),
    "window_zoomed_flag": lambda p: p.window.is_zoomed,
    "window_activity_flag": lambda p: "activity" in p.link.alerts,
    "window_bell_flag": lambda p: "bell" in p.link.alerts,
    "window_silence_flag": lambda p: "silence" in p.link.alerts,
    "session_alerts": lambda p: p.alerts,
    "pane_in_mode": lambda p: p.pane.mode is not None,
    "pane_mode": lambda p: p.pane.mode and p.pane.mode.name,
    "pane_search_string": lambda p: p.pane.last_search.pattern if p.pane.last_search else "",
    "copy_cursor_x": _copying(lambda view: view.cursor.col),
    "copy_cursor_y": _copying(lambda view: view.cursor.row - view.top),
    "copy_cursor_line": _copying(lambda view: view.text.plain(view.cursor.row).rstrip(" ") or None),
    "copy_cursor_word": _copying(lambda view: view.word_at_cursor() or None),
    "scroll_position": _copying(lambda view: view.scrolled),
    "rectangle_toggle": _copying(lambda view: view.is_rectangle),
    "search_present": _copying(lambda view: view.shows_matches),
    "search_match": _copying(lambda view: found.text if (found := view.match_at_cursor()) else None),
    "selection_present": _copying(lambda view: bool(view.selection and view.selection.anchor != view.selection.head)),
    "selection_active": _copying(lambda view: bool(view.selection and view.selection.follows_cursor)),
    "selection_start_x": _copying(lambda view: view.selection and view.selection.anchor.col),
    "selection_start_y": _copying(lambda view: view.selection and view.selection.anchor.row),
    "selection_end_x": _copying(lambda view: view.selection and view.selection.head.col),
    "selection_end_y": _copying(lambda view: view.selection and view.selection.head.row),
}

OF_CLIENT: dict[str, Callable[[Client], object]] = {
    "client_activity": lambda c: c.active_at,
    "client_control_mode": lambda c: c.control is not None,
    "client_created": lambda c: c.created_at,
    "client_flags": _client_flags,
    "client_key_table": lambda c: c.key_table or c.session.options["key-table"],
    "client_prefix": lambda c: c.key_table is not None,
    "client_height": lambda c: None if c.control else c.size.rows,
    "client_last_session": lambda c: c.last_session and c.last_session.name,
    "client_name": lambda c: c.name,
    "client_pid": lambda c: c.console.pid,
    "client_readonly": lambda c: c.is_read_only,
    "client_session": lambda c: c.session.name,
    "client_termname": lambda c: c.console.origin.env.get("TERM"),
    "client_tty": lambda c: c.console.terminal or "",
    "client_utf8": lambda _: True,
    "client_width": lambda c: c.size.cols,
}

OF_BUFFER: dict[str, Callable[[Buffer], object]] = {
    "buffer_created": lambda b: b.created_at,
    "buffer_name": lambda b: b.name,
    "buffer_sample": lambda b: visible(decode(b.data[:SAMPLE])) + "..." * (len(b.data) > SAMPLE),
    "buffer_size": lambda b: len(b.data),
}


def as_text(value: object) -> str | None:
    """A truth is 1 or 0, and a time is whole seconds."""
    return None if value is None else str(int(value) if isinstance(value, bool | float) else value)
