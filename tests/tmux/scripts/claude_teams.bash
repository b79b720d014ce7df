# Claude Code starts each teammate in a split, from inside its own pane.
cat >lead <<'END'
t show -Av mouse
t show -gv focus-events
t display-message -p -t "$TMUX_PANE" '#{session_name}:#{window_index} #{pane_id}'
t list-panes -t "$TMUX_PANE" -F '#{pane_id}'
mate=$(tmux split-window -d -t "$TMUX_PANE" -h -l 70% -P -F '#{pane_id}' -- cat)
t split-window -d -t "$mate" -v -P -F '#{pane_id}' -- cat
t set-option -p -t "$mate" window-style bg=default,fg=blue
t set-option -p -t "$mate" pane-border-style fg=blue
t set-option -p -t "$mate" pane-active-border-style fg=colour208
t set-option -p -t "$mate" pane-border-format '#[fg=blue,bold] #{pane_title} #[default]'
t set-option -w -t "$mate" pane-border-status top
t set-option -p -t "$mate" remain-on-exit failed
t select-pane -t "$mate" -T researcher
t select-layout -t "$TMUX_PANE" main-vertical
t resize-pane -t "$TMUX_PANE" -x 30%
t respawn-pane -k -t "$mate" -- 'cd / && env ROLE=mate sh -c "echo \$ROLE in \$TMUX_PANE; read x; exit 2"'
eventually shows "$mate" "mate in $mate"
t send-keys -t "$mate" Enter
eventually is "$mate" '#{pane_dead_status}' 2
t list-panes -F '#D #{pane_active} #{pane_dead} #{?pane_dead,#T,}'
t kill-pane -t "$mate"
t list-panes -F '#D #P'
END
export -f t eventually shows is
tmux new -d -s lead -x 200 -y 50 'bash lead >lead.log 2>&1; tmux wait -S done; cat' \; wait done
cat lead.log
