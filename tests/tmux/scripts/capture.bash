tmux new -d -s a -x 20 -y 6 'seq 8; printf "%s\n" "spaces  " 0123456789012345678901234 日本語
    printf "\033[1;31mred\033[0m x\033[44m \033[0m\n\033[38;5;200;4mu\nv\033[24;38;2;1;2;3mw\033[91mq\033[mend"; cat'
eventually shows a end
for flags in '' '-S -' '-S -3' '-S -99' '-S 0' '-S 2 -E 3' '-S 3 -E 1' '-S -4 -E -2' '-E -1' '-E -' '-S 99' '-S x' \
    '-J -S -3' '-N -S -3' -e '-eC' '-eJ -S -' -a -aq; do
    t capture-pane -p $flags
done
t capture-pane -pS -
t display -p '#{history_size}' \; clear-history \; capturep -pS - \; display -p '#{history_size}'
tmux new -d -s b -x 20 -y 4 'seq 6; printf "\033[?1049h\033[Hcover"; cat'
eventually shows b cover
t capturep -pS - -t b \; capturep -pa -t b \; display -p -t b '#{alternate_on} #{alternate_saved_x},#{alternate_saved_y}'
tmux set -g history-limit 5 \; new -d -s c -y 4 'seq 7; echo end; cat'
eventually shows c end
t capturep -pS - -t c
t send -R -t c \; capturep -p -t c
t new -d -s d 'echo from the first byte; cat' \; pipe-pane -o 'cat >#S.log; tmux wait -S closed' \; display -p '#{pane_pipe}'
t send -t d more Enter
eventually eval '(($(grep -c more d.log) == 2))'
t pipe-pane -o -t d 'cat >other' \; display -p -t d '#{pane_pipe}' \; wait closed
cat -v d.log
t pipe-pane -I -t d 'echo piped in'
eventually shows d 'piped in'
# Real tmux sometimes drops what a pane wrote just before its exit, so this one waits to see it arrive.
t new -d -s e 'echo last words; until grep -qs words e.log; do sleep 0.02; done' \; pipe-pane 'cat >e.log; tmux wait -S closed'
t wait closed
cat -v e.log
