# OpenHands, as libtmux runs it: a second window takes the new history limit, and the first is killed.
t has-session -t=openhands
t new-session -P '-F#{session_id}' -sopenhands -d -c "$HOME" -x 1000 -y 1000
t set-option -t '$0' -g history-limit 10000
t new-window -t '$0' -d -P -c"$HOME" '-F#{window_id}' -n bash -t'$0:' '/bin/bash --norc'
t kill-window -t @0
t list-panes -t @1 -F '#{pane_id} #{pane_active} #{history_limit} #{pane_width}x#{pane_height}'
t send-keys -t %1 ' export PROMPT_COMMAND='\''export PS1="\n###PS1JSON###\n{\"exit_code\": \"$?\"}\n###PS1END###\n"'\''; export PS2=""'
t send-keys -t %1 Enter
eventually shows %1 '^###PS1END'
t send-keys -t %1 C-l
eventually is %1 '#{C:export}' 0
eventually shows %1 PS1END
t clear-history -t %1
t send-keys -t %1 'echo "héllo"; (exit 3)'
t send-keys -t %1 Enter
eventually shows %1 '"3"'
eventually eval '(($(tmux capture-pane -p -t %1 | grep -c PS1END) == 2))'
tmux capture-pane -t %1 -J -pS - | cat -s
t kill-session -t '$0'
