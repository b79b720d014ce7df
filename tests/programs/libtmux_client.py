"""Uses libtmux as OpenHands and cli-agent-orchestrator do, and prints what it saw."""

import json

import libtmux

server = libtmux.Server(socket_name="agents")
seen = {"release": libtmux.__version__, "alive before": server.is_alive()}
session = server.new_session("work", x=100, y=30, environment={"WHO": "me"}, window_name="first")
session.set_option("history-limit", 5000)
first = session.active_window
window = session.new_window("second", window_shell="bash --norc", environment={"PS1": "> "}, attach=False)
first.kill()
pane = window.active_pane
pane.send_keys("clear; echo $WHO é; tmux wait -S done")
server.cmd("wait-for", "done")
seen["output"] = "me é" in pane.cmd("capture-pane", "-J", "-pS", "-").stdout
other = pane.split(shell="cat")
window.rename_window("renamed")
seen["panes"] = [(each.pane_id, each.window_name, each.history_limit, each.pane_width) for each in session.panes]
other.kill()
seen["found"] = server.sessions.get(session_name="work").windows.get(window_name="renamed").window_panes
try:
    server.new_session("work")
except libtmux.exc.TmuxSessionExists:
    seen["duplicate"] = "refused"
server.kill()
seen["alive after"] = server.is_alive()
print(json.dumps(seen))
