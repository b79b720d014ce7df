# repldrive's hook for tcsh, which is typed in. Each line is run by itself.

set __repldrive_osc = "`printf '\033]133;'`" __repldrive_end = "`printf ';rd=%s\007' $REPLDRIVE_NONCE`"
# The line that loaded this is forgotten. tcsh cannot delete an entry, so the others are loaded again.
set __rd = "`mktemp`"; history -hT | sed '$d' | sed '$d' >> $__rd:q; history -c; history -L $__rd:q; \rm -f $__rd:q
if ("$REPLDRIVE_KEEPS_HISTORY" == "") unset savehist
unsetenv REPLDRIVE_NONCE REPLDRIVE_KEEPS_HISTORY; unset correct autologout; set histchars = ""
set __rd = "`alias precmd`"; alias __repldrive_precmd ":; $__rd:q"
set __rd = "`alias postcmd`"; if ($__rd:q !~ *__repldrive*) alias __repldrive_postcmd ":; $__rd:q"
alias precmd 'echo -n "${__repldrive_osc}D;$status$__repldrive_end"; __repldrive_precmd; echo -n "${__repldrive_osc}A$__repldrive_end"'
alias postcmd '__repldrive_postcmd; echo -n "${__repldrive_osc}C$__repldrive_end"'
# A mark in a prompt is drawn only with a character after it.
set prompt2 = "%R?%{${__repldrive_osc}B;k=s$__repldrive_end%} "
# At a prompt, tcsh has no comments.
alias '#' :
