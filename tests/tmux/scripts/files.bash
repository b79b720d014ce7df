tmux new -d -s a cat
cat >good.conf <<'END'
# A comment, and a blank line.

set -g @plain word # another
set -g @quoted "a \"b\" 'c' \$d \e \101 \u00e9 #{x} $HOME ${SHELL}x"; set -g @single 'a\n $HOME "b"'
set -g @joined a'b c'"d"\ e
set -g @long one\
two
set -g @home ~/x
NAME=value
%hidden SECRET=kept
set -g @assigned "$NAME $SECRET"
%if #{==:#{host},}
set -g @branch first
%elif "#{m:*,a}"
  %if 0
  set -g @branch inner
  %else
  set -g @branch second
  %endif
%else
set -g @branch third
%endif
if -F 1 {
    set -g @block "} in quotes" # } in a comment
    if true { set -g @deep yes }
} { set -g @block no }
set -g nope 1; set -g @skipped yes
set -g @after yes
bind -T mine r source-file ~/.tmux.conf \; display "Reloaded!"
bind -T mine '"' split-window -c "#{pane_current_path}"
bind -T mine \; last-pane
bind -T copy-mode-vi v send -X begin-selection
bind -n WheelUpPane if -Ft= '#{mouse_any_flag}' 'send -M' 'copy-mode -e'
bind s choose-tree -Zs
unbind -T copy-mode-vi Space
END
t source good.conf
tmux show -g | grep ^@
t lsk -T mine \; showenv -g NAME \; showenv -gh SECRET
printf 'set -g @half yes\nnonsense\n' >bad.conf
tmux source bad.conf 2>&1; echo $?
t show -gq @half
printf 'if 1 {\n' >open.conf
tmux source open.conf 2>&1; echo $?
t source nope.conf
t source -q nope.conf
echo 'display -p one' >1.part; echo 'display -p two' >2.part
t source '*.part'
t source -n 1.part
echo 'display -p piped' | t source -
