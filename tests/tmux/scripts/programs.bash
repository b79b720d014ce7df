report='echo "$0|$PWD|$FIRST|$OWN|$GLOBAL|$HIDDEN|$DISPLAY|$TMUX_PANE|${TMUX##*,}|$SHELL|$PAGER|$(umask)" >>~/report'
told="$report; tmux wait -S told; cat"
mkdir sub
umask 027
export FIRST=1
tmux new -d -s a "$told" \; wait told
DISPLAY=:7 tmux new -d -s b -c sub -e OWN=session "$told" \; wait told
tmux setenv -g GLOBAL g \; setenv -gh HIDDEN h \; setenv -t b -r FIRST \; neww -t b: -e OWN=window "$told" \; wait told
tmux splitw -t b:0 -c '#{pane_current_path}' sh -c "$told" named \; wait told
tmux neww -t a: -c /no/such/folder "$told" \; wait told
tmux set -t a default-command "$told" \; set -t a default-shell /bin/sh \; neww -t a: \; wait told
tmux new -d -s login \; send "$told" Enter \; wait told
cat report
t set -g remain-on-exit failed \; new -d -s ok true \; new -d -s bad 'echo why; exit 3' \; new -d -s none no-such program
t set-hook -t bad pane-died 'run -b "echo #{hook_pane} #{pane_dead_status} >died; tmux wait -S died"'
eventually gone ok
eventually is bad '#{pane_dead_status}' 3
eventually is none '#{pane_dead_status}' 1
t send -t bad x \; respawnp -t bad 'read; kill -9 $$' \; display -p -t bad '#D #{pane_dead} [#{pane_dead_status}]'
t respawnp -t bad
t respawnw -t bad
rm -f died; tmux wait -S died \; wait died
t send -t bad Enter \; wait died
eventually is bad '#{pane_dead_signal}' 9
t lsp -t bad -F '#{pane_dead} [#{pane_dead_status}] #{pane_start_command}'
t respawnw -k -t b:0 cat \; lsp -t b:0 -F '#D'
t new -d -s quick 'exit 7' \; set remain-on-exit on
eventually is quick '#{pane_dead_status}' 7
# A hang-up reaches the program, and spares what has left the terminal.
mkfifo gate
tmux new -d -s hup 'setsid sh -c "tmux wait -S left; cat gate; tmux wait -S lived" &
    trap "echo hung up >hup; exit" HUP; tmux wait left; tmux wait -S armed; read'
t wait armed \; kill-session -t hup
eventually test -s hup
echo >gate
t wait lived
t wait -S early \; wait early \; wait -L lock \; wait -U lock
t wait -U lock
t if true 'display -p yes' 'display -p no' \; if 'exit 1' 'display -p yes' 'display -p no' \; if -F 0 'display -p yes'
t if -F -t bad '#{pane_dead}' 'has -t nope ; display -p skipped' \; display -p after
t if true nope
t if -b 'test #S' 'wait -S chosen' \; wait chosen
t run -t a 'echo "#S $PWD $GLOBAL" >ran' \; run -C 'display -p command' \; run -b -d 0.01 'tmux wait -S late' \; wait late
cat ran
tmux run 'exit 3' >/dev/null; echo $?
