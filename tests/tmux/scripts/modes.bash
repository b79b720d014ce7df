# Copy mode as scripts use it, and where keys go meanwhile.
tmux new -d -x 30 -y 6 'seq -f "line %g of text" 20; stty -echo; echo end; cat'
eventually shows : end
state() { t display -p '#{pane_in_mode} #{pane_mode} #{scroll_position} #{copy_cursor_x},#{copy_cursor_y} #{copy_cursor_word} #{selection_present} #{rectangle_toggle} #{pane_search_string}'; }
t send -X cancel
t copy-mode -u; state
t send -X search-backward 'line 7'; state
t send -X begin-selection \; send -X -N 2 cursor-down \; send -X end-of-line; state
t display -p '#{selection_start_x},#{selection_start_y} #{selection_end_x},#{selection_end_y}'
t send -X copy-selection-and-cancel \; show-buffer; state
t copy-mode \; send -X history-top \; send -X next-word \; send -X begin-selection \; send -X rectangle-toggle
t send -X -N 2 cursor-down \; send -X -N 3 cursor-right; state
t send -X copy-pipe-and-cancel 'cat >piped; tmux wait -S piped' \; wait piped \; show-buffer
cat piped
t set mode-keys vi \; copy-mode \; send g j w v l Space l l Enter \; show-buffer; state
t copy-mode \; send -X -N 2 cursor-up \; send -X next-word \; send -X cursor-right \; send -X select-word \; send -X append-selection-and-cancel \; show-buffer
t copy-mode \; send -X -N 2 cursor-up \; send -X copy-line \; show-buffer \; copy-mode -q; state
t copy-mode -e \; send -X scroll-up \; send -X scroll-down; state
t copy-mode \; send k q
t send typed Enter
eventually shows : typed
t capture-pane -p
t clock-mode; state
t copy-mode -q; state
