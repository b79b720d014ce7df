"""The default table, whose methods are the module-level functions."""

from __future__ import annotations

from repldrive.api.blocking import Table
from repldrive.api.calling import Caller
from repldrive.api.table import AsyncTable

_table = Table()
#: The same sessions, for `repldrive.aio`.
async_table = AsyncTable._using(Caller(_table._aio._call.client))

new = new_session = _table.new
kill = kill_session = _table.kill
has = has_session = _table.has
capture = capture_pane = _table.capture
send_text = _table.send_text
send_enter = _table.send_enter
send_command = _table.send_command
wait_for_ready = _table.wait_for_ready
session_done = _table.session_done
get = _table.get
list_sessions = _table.list_sessions
events = _table.events
