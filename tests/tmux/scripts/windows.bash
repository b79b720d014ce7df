tmux new -d -s a -n w0 cat \; new -d -s b -n b0 cat
for words in 'neww -t a -n w1 -P cat' 'neww -d -t a:5 -n w5 -P cat' 'neww -t a:5 cat' 'neww -k -t a:5 -n new5 cat' \
    'neww -a -t a:0 -n after cat' 'neww -b -d -t a:0 -n before cat' 'neww -a -d -t a:20 -n far cat' 'neww -S -t a: -n w0' \
    'next -t a' 'prev -t a' 'last -t a' 'next -t b' 'prev -t b' 'last -t b' 'next -a -t a' 'selectw -t a:5' \
    'selectw -T -t a:5' 'selectw -n -t a' 'renamew -t a:0 #S-first' 'killw -t a' 'movew -s a:0 -t a:9' \
    'movew -s a:9 -t a:5' 'movew -s a:9 -t a:9' 'movew -d -s a:9 -t b:' 'movew -r -t a' 'linkw -s a:0 -t b:4' \
    'unlinkw -t b:0' 'swapw -s a:0 -t a:1' 'swapw -d -s a:0 -t b:0' 'unlinkw -t b:4' 'splitw -t a:0 -P cat' \
    'splitw -d -b -h -t a:0 -P cat' 'splitw -l x -t a:0' 'lastp -t a:0' 'lastp -t a:1' 'selectp -t a:0.1' \
    'swapp -s a:0.0 -t a:0.2' 'swapp -d -U -t a:0.1' 'swapp -s a:0.0 -t a:1.0' 'rotatew -t a:0' 'rotatew -D -t a:0' \
    'breakp -d -P -s a:0.1 -t a: -n broken' 'joinp -s a:broken -t a:0.0' 'joinp -s a:0.0 -t a:0.0' 'killp -t a:0.1' \
    'selectl -t a:0 tiled' 'resizep -t a:0 -x 30%' 'killp -a -t a:0.0' \
    'set -t a renumber-windows on' 'killw -t a:0' 'killw -a -t b:0' 'killw -t b'; do
    t $words
    windows
done
t set -g base-index 1 \; setw -g pane-base-index 3 \; new -d -s c -x 100 -y 30 -n c -P cat
t lsw -t c
t lsp -t c
t resizew -t c -x 90 \; resizew -t c -U 5 \; display -p -t c '#{window_width} #{pane_height} #{window-size}'
t neww -t c: -n next -PF '#I #{window_width}x#{window_height}' cat
t new -d -t a -s twin \; neww -t twin: -n shared cat \; killw -t a:0 \; lsw -a -F '#S:#I #{window_active} #W'
t ls
t kill-session -t a \; lsw -t twin -F '#I #W'
