# claude-squad never calls send-keys. It types and resizes through an attach-session on a terminal that it never reads.
t has-session -t=claudesquad_one
t new-session -d -s claudesquad_one -c "$HOME" "env PS1='> ' bash --norc"
t has-session -t=claudesquad_one
t set-option -t claudesquad_one history-limit 10000
t set-option -t claudesquad_one mouse on
coproc holder { "$PYTHON" "$PROGRAMS/holder.py" tmux attach-session -t claudesquad_one; }
eventually is claudesquad_one '#{session_attached} #{window_width}x#{window_height}' '1 80x23'
t ls
t list-clients -F '#{client_session} #{client_width}x#{client_height} #{client_termname} #{client_readonly}'
echo 'size 12 50' >&"${holder[1]}"
eventually is claudesquad_one '#{pane_width}x#{pane_height}' 50x11
eventually eval '[[ $(stty size <"$(tmux display -p "#{pane_tty}")") == "11 50" ]]'
echo 'type clear; stty size; printf "\\033[32m%s\\033[0m\\n" green\r' >&"${holder[1]}"
eventually is claudesquad_one '#{C/r:^green} #{cursor_x}' '2 2'
t capture-pane -p -e -J -t claudesquad_one
t set status off
eventually is claudesquad_one '#{pane_height}' 12
echo 'type \x02c' >&"${holder[1]}"
eventually is claudesquad_one '#I #{pane_width}' '1 50'
t kill-window
echo 'type \x02d' >&"${holder[1]}"
exec 5<&"${holder[0]}"
echo wait >&"${holder[1]}"
head -1 <&5
t display -p '#{session_attached} #{window_width}x#{window_height}'
t new -d -s other cat
wait
coproc again { "$PYTHON" "$PROGRAMS/holder.py" tmux attach-session -t claudesquad_one; }
eventually is claudesquad_one '#{session_attached}' 1
t switch-client -t other \; list-clients -F '#{client_session} #{client_last_session}' \; switch-client -l
t kill-session -t claudesquad_one
exec 5<&"${again[0]}"
echo wait >&"${again[1]}"
head -1 <&5
