# terminal-bench and harbor: each command signals its own end from inside the pane.
t new-session -x 160 -y 40 -d -s agent 'bash --login' \; set-option -t agent history-limit 10000000 \; \
    pipe-pane -t agent 'cat > agent.log'
eventually shows agent '^\$'
t send-keys -t agent 'seq 50; tmux wait -S done' Enter
timeout 60 tmux wait done; echo "waited $?"
eventually is agent '#{history_size},#{cursor_x}' 12,2
t capture-pane -p -t agent
t capture-pane -p -S - -t agent
t send-keys -t agent -- 'sleep 100' Enter
eventually is agent '#{pane_current_command}' sleep
t send-keys -t agent C-c
eventually is agent '#{pane_current_command}' bash
printf 'echo %s | wc -c; tmux wait -S done' "$(printf 'x%.0s' {1..20000})" >long
eventually is agent '#{cursor_x}' 2
t load-buffer -b harbor long \; paste-buffer -d -b harbor -t agent \; send-keys -t agent Enter
t wait done
eventually shows agent '^20001'
eventually grep -q 20001 agent.log
t has-session -t agent
t clear-history -t agent
