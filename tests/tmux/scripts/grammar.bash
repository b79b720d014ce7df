t has-session -t a
t kill-server
t new -d -s a -n one cat
t -u -2 has -ta
t nonsense
t kill
t list-s -F '#S'
t send -z
t ls --all
t ls extra
t rename
t has -t a \; display -p one \; has -t b \; display -p two
t display -p 'one;' display -p 'two\;' ';' ';' display -p -- -three
t display -p one \; nonsense
t splitp -dPF '#D' cat
t set -s 'command-alias[9]' 'say=display -p' \; show -s 'command-alias[9]'
t say hello
t new -d -s a
t new -d -s 'b.c:d' -P cat
t new -d -s ''
t new -dP cat
t new -dP -s 'é #{version}x' -F '#{=2:session_name}' cat
t new -d -x 0
t new -d -y tall
t new -s x
t new -A -s a
t attach -t a
t attach -t nowhere
t switch-client -t a
t detach
t refresh-client
t list-clients
t display hello
t display -p -F a b
t send -t a -X cancel
t copy-mode -q -t a
t rename -t b_c a
t rename -t b_c e.f
t renamew -t a: $'back\\slash\ttab'
t kill-session -a -t a
t ls
t list-windows -a
t list-panes -s -F '#I.#P #D'
t kill-session -t a
eventually eval 'tmux ls 2>&1 | grep "no server"'
t ls
t attach
t start \; set -s exit-empty off \; set -g @kept yes
t ls
t show -gv @kept
t has -t a
t show mouse
t setenv A b
t display -p '[#S]'
