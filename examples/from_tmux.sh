#!/bin/sh
# A tmux script, ported to repldrive's own commands: start a web server, check it from a shell, and stop it.
# Each comment gives the lines that it was. To keep those instead, see docs/tmux.md.
set -eu

# tmux -L from-tmux ...
export REPLDRIVE_SERVER=from-tmux
# trap 'tmux kill-server' EXIT
trap 'repldrive server stop' EXIT

# tmux new-session -d -s web 'python3 -m http.server --bind 127.0.0.1 0'
repldrive new web -- python3 -m http.server --bind 127.0.0.1 0

# until tmux capture-pane -p -t web | grep -o 'http://.*/'; do sleep 0.2; done
url=$(repldrive wait web --pattern 'http://[0-9.:]+/')
echo "serving at $url"

# tmux new-session -d -s client 'bash --norc'
repldrive new client -- bash --norc

# tmux send-keys -t client "$check; echo status=\$?" Enter; sleep 2; tmux capture-pane -p -t client | grep ...
check="python3 -c 'import urllib.request as r; print(r.urlopen(\"$url\").status)'"
answer=$(repldrive run client "$check")
echo "the server answered $answer"

# The status of `run` is the command's own.
repldrive run client 'test -e no-such-file' || echo "the test failed with status $?"

# tmux send-keys -t web C-c; while tmux has-session -t web; do sleep 0.2; done
repldrive keys web C-c
echo "the server exited with $(repldrive wait web --exit)"

# Unlike a pane, a session that has exited can still be read.
repldrive capture web | grep -o 'GET / HTTP/1.1" 200'
