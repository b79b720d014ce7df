# What the scripts are written in.

# One call, with its output, its errors and its status.
t() {
    echo "\$ tmux $*"
    tmux "$@" 2>"$HOME/errors"
    echo "status $?"
    sed 's/^/stderr: /' "$HOME/errors"
}

# tmux has no event for a change of screen, so its users poll, and so must a script that runs on both.
eventually() {
    local end=$((SECONDS + 30))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < end)) || { echo "never: $*"; return 1; }
        sleep 0.02
    done
}

shows() { tmux capture-pane -p -J -t "$1" | grep -q -- "$2"; }
is() { [[ $(tmux display-message -p -t "$1" "$2") == "$3" ]]; }
gone() { ! tmux has-session -t "$1"; }
windows() { t list-windows -a -F '#S:#I#F #{window_id} #W #{P:#D ,#D* }'; }
