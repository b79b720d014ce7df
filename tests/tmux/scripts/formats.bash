tmux new -d -s main -n 'a name' -x 60 -y 10 'printf "one\ntwo three\n\033]2;a title\007"; exec cat' \; neww -d -n two cat
tmux set @plain 'hello world' \; set @nested '#S/#{@plain}' \; set @path /a/b/c.txt \; set @wide 日本語 \; set @zero 0 \
    \; set @time 1000000000 \; setenv FROM_ENV yes \; set @self '#{E:@self}'
eventually is main '#T' 'a title'
while IFS= read -r format; do
    t list-sessions -F "$format"
done <<'END'
#S #I #W #P #D #F #T ## #, #} #x #[fg=red] ##[a] #{nothing}|#{@plain} #{FROM_ENV} #{mouse} #{status-keys} #{base-index}
#{?@plain,y,n}#{?@zero,y,n}#{?nothing,y,n}#{?#{@plain},y,n}#{?#{==:#S,main},a#,b,c}#{?@zero,a,b,c}
#{==:a,a}#{!=:a,a}#{<:a,b}#{>:a,b}#{<=:10,9}#{>=:a,a}#{||:0,1}#{&&:1,}#{&&:#{@plain},#{==:,}}
#{m:ma*,#S}#{m:MA*,#S}#{m/i:MA*,#S}#{m/r:^m.+n$,#S}#{m/ri:AI,#S}#{m/r:(,#S}#{m:[a-m]ain,#S}
#{=3:@plain}|#{=-3:@plain}|#{=/4/...:@plain}|#{=/-4/...:@plain}|#{=30:@plain}|#{=3:@wide}|#{=-4:@wide}
#{p8:session_name}|#{p-8:session_name}|#{p8:@wide}|#{n:@wide} #{w:@wide} #{n:#{@plain}x}
#{b:@path} #{d:@path} #{q:@plain} #{q:@nested} #{l:#S} #{E:@nested} #{T:@nested} #{a:65} #{b;=2:@path}
#{s/l/L/:@plain} #{s/(h)(e)/\2\1/:@plain} #{s/HELLO/x/i:@plain} #{s/o//;s/l/_/:@plain} #{s|/|-|:@path}
#{e|+:1,2} #{e|/:7,2} #{e|/|f:7,2} #{e|*|f|4:1.5,3} #{e|m:7,4} #{e|<:9,10} #{e|-:1,#{window_width}} #{e|+:a,1}
#{t:@time} #{t/f/%Y:@time} #{t/p:@time} #{t:@zero}
#{S:#S,} #{W:#I ,[#I] } #{P:#D} #{W:#{P:#D}} #{N:two}#{N/w:three}#{N/s:main} #{C:three}#{C:four}#{C/ri:^ONE}
before #{unclosed
before #{?a} after
before #{==:a} after
#{E:@self}|trailing #
#{session_id} #{session_windows} #{session_attached} #{session_grouped} #{session_path} #{session_stack} #{session_format}
#{window_id} #{window_active} #{window_panes} #{window_width}x#{window_height} #{window_layout} #{window_linked}
#{window_start_flag}#{window_end_flag}#{window_last_flag}#{window_zoomed_flag} #{last_window_index} #{next_session_id}
#{pane_active}#{pane_dead}#{pane_in_mode}#{pane_pipe}#{pane_synchronized}#{pane_input_off} [#{pane_dead_status}]
#{pane_left},#{pane_top},#{pane_right},#{pane_bottom} #{cursor_x},#{cursor_y} #{cursor_flag}#{wrap_flag}#{alternate_on}
#{pane_current_command} #{pane_current_path} #{pane_start_path} #{history_size}/#{history_limit} #{scroll_region_lower}
#{pane_start_command} #{socket_path} #{host} #{uid} [#{client_tty}] #{session_last_attached}
#{m:/dev/*,#{pane_tty}} #{e|>:#{pane_pid},1} #{e|>=:#{window_activity},#{session_created}} #{e|>:#{pid},1}
END
t lsw -f '#{==:#W,two}' -F '#I'
t lsp -a -f '#{window_active}' -F '#D␞#{nothing}␞'
t ls -f 0
t display -p '100%% %0 #D'
