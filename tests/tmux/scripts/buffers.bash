tmux new -d -s a -x 200 'stty raw -echo; printf "\033[?2004hready\r\n"; cat -v'
eventually shows a ready
t showb
t pasteb
t deleteb
t setb first \; setb second \; setb -b named $'a\tb\nc' \; setb -a -b named ' more' \; lsb
t showb
t setb -b named -n other \; lsb -F '#{buffer_name}' -f '#{m:o*,#{buffer_name}}'
t setb
t showb -b nope
t deleteb -b nope
t pasteb -b nope
printf 'from\nstdin\xff' | t loadb -b in -
printf 'from a file' >file
t loadb file \; saveb saved \; saveb -a -b in saved \; saveb -b in -
cat saved; stat -c %a saved
t loadb nope
t saveb no/such/folder
t pasteb -b other \; pasteb -r -p -b in \; pasteb -d -s , -b other \; lsb
t set -s buffer-limit 2 \; setb x \; setb y \; deleteb \; lsb
t send -l ' Enter ' -- \; send -- - a Enter C-m C-c c-U Escape Space BSpace Tab BTab up Down PPage DC F1 F5 M-x C-M-a
t send ^a S-Up C-Left C-Space 0x41 KP1 return esc C-foo é ';' send -H 41 a zz \; send -N 3 z \; send-prefix \; send END.
eventually shows a 'END\.'
t capturep -p -E 3
t capturep -b shot -E 0 \; showb -b shot
