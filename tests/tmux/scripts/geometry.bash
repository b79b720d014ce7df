# Each program sees its pane's size; a layout string is read back; what cannot fit is refused.
sized='while read -r; do stty size; done'
tmux new -d -x 100 -y 30 "$sized" \; splitw -h -l 30% "$sized" \; splitw -v "$sized"
agrees() { # tmux tells a program its size a little later
    tmux send -t "$1" -R Enter
    eventually shows "$1" '^[0-9][0-9]* [0-9]*$' && shows "$1" "$(tmux display -p -t "$1" '^#{pane_height} #{pane_width}$')"
}
sizes() {
    for pane in $(tmux lsp -F '#D'); do
        eventually agrees "$pane"
        tmux capture-pane -p -t "$pane" | grep .
    done
}
sizes
saved=$(tmux display -p '#{window_layout}')
t select-layout even-vertical
sizes
t resize-pane -Z
sizes
t select-layout "$saved" \; lsw
t display -p -t '{top-right}' '#D' \; display -p -t '{left}' '#D'
t select-layout "0000${saved:4}"
t select-layout 'b25d,80x24,0,0,0'
t splitw -d -Z cat \; lsp -F '#D #{pane_height} #F' \; kill-pane -t %3
t resize-pane -x wide
t resize-pane -L 0
t splitw -l many cat
t resize-window -x 3 -y 4 \; lsp -F '#{pane_width}x#{pane_height}'
t splitw -h cat
t join-pane -h -s %0 -t %1
