# Control mode: guards, output with its escapes, and notifications.
tmux new -d -s one -n first 'stty -echo; while read -r line; do printf "$line"; done' \; set -g automatic-rename off
mkfifo requests replies
tmux -C attach <requests >replies &
exec 3>requests 4<replies
until_line() {
    while read -r -t 30 line <&4; do
        sed -E 's/^(%(begin|end|error)) [0-9]+ [0-9]+/\1/' <<<"$line"
        [[ $line == $1 ]] && return
    done
    echo "never: $1"
}
# A second command shows that all which the first set off has been said.
ask() {
    echo "> $1"
    echo "$1" >&3
    until_line '%e[nr][dr]*'
    echo 'display -p settled' >&3
    until_line settled
    until_line '%end *'
}
until_line '%session-changed *'
ask 'lsc -F "#{client_control_mode} #{client_flags} #S"'
ask 'no-such-command'
ask 'kill-pane -t %9'
ask 'refresh-client -C 100x30'
ask 'splitw -h cat'
ask 'resize-pane -Z'
ask 'select-pane -L' | uniq
ask 'neww -n second cat'
ask 'renamew "new name"'
ask 'copy-mode'
ask 'copy-mode -q'
ask 'kill-window'
ask 'new -d -s two -n other cat'
ask 'rename-session -t two three'
ask 'kill-session -t three'
tmux send -t %0 'a\\b\té\033[0m\n' Enter
until_line '%output *'
ask "refresh-client -B 'named::#S'"
until_line '%subscription-changed *'
echo >&3
until_line '%exit*'
tmux -C lsw -F "#W" <>requests | cut -d' ' -f1,4
