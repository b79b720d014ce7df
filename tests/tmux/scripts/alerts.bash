# Activity, bells, silence and titles set their flags and run their hooks.
obey='stty -echo; echo on; while read -r line; do printf "$line"; done'
tmux new -d -n front cat \; neww -d -n back "$obey"
eventually shows :back on
for hook in alert-activity alert-bell alert-silence pane-title-changed; do
    tmux set-hook -g $hook "set -gF @last '#{hook} #W'"
done
flags() { t lsw -F '#W #F #{window_activity_flag}#{window_bell_flag}#{window_silence_flag} #{session_alerts}'; }
happens() { eventually is : '#{@last}' "$1 back"; flags; }
t send -t :back '\a' Enter
happens alert-bell
t set -t :back monitor-activity on \; send -t :back words Enter
happens alert-activity
t send -t :back '\033]2;busy\a' Enter
happens pane-title-changed
t display -p -t :back '#T'
t set -t :back monitor-silence 1
happens alert-silence
t set -t :back monitor-silence 0 \; set -t :back monitor-activity off \; next-window -a
flags
t previous-window -a
