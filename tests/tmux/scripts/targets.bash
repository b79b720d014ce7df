tmux new -d -s alpha -n edit cat \; neww -n editor cat \; neww -t :7 -n 'a log' cat \; splitw cat \; splitw -d cat
tmux new -d -s alps -n only cat \; new -d -s 5 -n five cat \; new -d -s beta -n b0 cat \; neww -n alpha cat
for target in '' alpha al alph =alph =alpha 'b*' 'al*' '$1' '$9' '$0:' @1 @9 %3 %9 5 0 1 b0 alpha: alpha:1 alpha:2 \
    alpha:edit alpha:edito alpha:=edito 'alpha:*log' alpha:^ 'alpha:$' 'alpha:!' alpha:+ alpha:-2 \
    'alpha:{start}' 'alps:{last}' alpha:7.0 alpha:7.3 :.+ 'alpha:.!' alpha:7.%2 alpha:.%0 beta:@9 \
    alpha:@1 @2.1 alpha.0 :0 :0.0 .0 nope: nope:0 nope.0 'alpha:7.{top}' alpha:7.bottom =alpha:=1 = '~' :; do
    t display -p -t "$target" '#S:#I.#P #D' \; has -t "$target" \; lsp -t "$target" -F '#{window_id}' \; send -t "$target"
done
for target in alpha:ed alpha:0.%2 beta:@1; do t send -t $target; done
t has -t=alpha
t has -t=alp
t send -t nope x
t send -t %9 x
t kill-window -t nope
t neww -t alpha:1.0 cat
t neww -d -P -t alps -t alpha: cat
t selectp -m -t %3 \; display -p -t '{marked}' '#D #F #{pane_marked}'
# From inside a pane, a command with no target means that pane's session.
tmux neww -d -t alps: 'echo "$(tmux display -p "#S:#I #D") $TMUX_PANE" >inside; tmux wait -S told'
tmux wait told
cat inside
