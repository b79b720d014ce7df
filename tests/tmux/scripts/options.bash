tmux new -d -s a cat
# Every option and hook of tmux's, at the level where it belongs. The others have defaults that name tmux's own screen.
ours='default-terminal|editor|status-format|status-right |remain-on-exit-format'
for flags in -s -g -gw; do tmux show $flags | grep -vE "^($ours)" | sort; done
for flags in -g -gw; do tmux show-hooks $flags | sort; done
while IFS= read -r line; do
    eval "t $line"
done <<'END'
show
show mouse \; show -A mouse \; show -Av mouse \; show -gv focus-events
set mouse on \; show mouse \; set mouse \; show -v mouse \; set -u mouse \; show
set -g hist 5
set -g history-l 5 \; show -g history-l
set nope 1
set -q nope 1 \; show -q nope \; show -qv @nope
show nope
show @nope
show -g status-
set mouse 3
set base-index x
set base-index -1
set status-left-length 99999
set status-keys x
set status-bg nope
set status-style nope
set prefix nope
set default-shell /nope
set default-size big
set @a
set 'status[1]' on
set -o @a 1 \; set -o @a 2
set -a @a ' b' \; show @a \; set -F @a '#S' \; show -v @a
set @q 'a"b' \; set @r '' \; set @s '$HOME ~ \' \; set @t '~' \; set @u '~/x' \; set @v ';x' \; show | grep ^@
set -g status-style 'fg=colour3,bg=#102030,bold' \; set -ga status-style italics \; show -g status-style
set -g prefix ^A \; show -g prefix \; set -g prefix2 m-pgup \; show -g prefix2
set remain-on-exit on \; show -w \; set -p remain-on-exit failed \; show -p \; set -wU remain-on-exit \; show -p
set -p mode-keys vi \; show -w mode-keys \; setw @w 1 \; showw -v @w \; show -pA @w
set -s @server 1 \; show -s @server \; set escape-time 0 \; show -s escape-time
set -ga terminal-overrides ',a:Tc,b:Tc' \; set -s 'terminal-overrides[7]' c \; show -s terminal-overrides
set -su 'terminal-overrides[0]' \; show -sv terminal-overrides \; set -su terminal-overrides \; show -s terminal-overrides
set -g update-environment 'A B' \; show -g update-environment \; show -gv 'update-environment[1]'
set -t nope mouse on
set -wt nope mode-keys vi
show -t nope
set-hook -g pane-died 'run -b "echo a"' \; set-hook -ga pane-died 'display x ; ls' \; show-hooks -g pane-died
set-hook -gu pane-died \; show-hooks -g pane-died
set-hook -g nope ls
set-hook -g pane-died nope
set-hook after-rename-window 'set -F @renamed "#W"' \; renamew x \; show @renamed
set-hook @mine 'display -p mine' \; set-hook -R @mine
setenv A 'b "c" $d' \; setenv -r R \; setenv -h H 1 \; setenv -F F '#S' \; showenv \; showenv -h \; showenv -s A
setenv -u A \; showenv A
setenv -g G 1 \; showenv -g G
setenv A
setenv A=b c
setenv -u A b
setenv -t nope A b
showenv -t nope
bind -r -T mine x send 'a b' '\;' display '#{x}' \; bind -T mine C-y 'neww -c "#{a}" -d ; ls' \; lsk -T mine
unbind -T mine x \; lsk -T mine
lsk -T mine z
lsk -T nope
unbind -T nope x
bind Nope ls
bind x nope
END
