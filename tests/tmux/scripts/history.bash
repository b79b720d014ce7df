# A full history loses a tenth, a cleared screen goes into it, and it outlasts a respawn.
tmux start \; set -g history-limit 100 \; new -d -x 20 -y 5 'stty -echo; echo on; while read -r line; do eval "$line"; done'
eventually shows : on
step() {
    tmux send "$1; printf 'done $((++steps))'" Enter
    eventually shows : "done $steps"
    t display -p '#{history_size}' \; capture-pane -p -S - -E 0 -b kept
    tmux capture-pane -p -S - | sed -n '1,2p;$p'
}
step 'seq 3'
step "printf '\033[H\033[2J'"
step 'seq 90'
for _ in 1 2 3 4; do step 'seq 7'; done
step 'seq 1000'
step "printf '\033[H\033[J'"
step "printf '\033[3J'"
step "seq 8; printf '\033c'"
step "printf '\033[?1049h'; seq 30; printf '\033[2J\033[?1049l'"
t set scroll-on-clear off
step "seq 2; printf '\033[H\033[2J'"
t set alternate-screen off
step "printf '\033[?1049h'; seq 6"
t respawn-pane -k 'echo again; cat'
eventually shows : again
t capture-pane -p -S -3
