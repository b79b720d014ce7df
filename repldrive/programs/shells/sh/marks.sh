# The marks of repldrive's hook for dash, ksh and other shells that have only their prompts to carry them.

# The prompts only name these, so printing a prompt marks nothing, and in a shell that inherits one they vanish.
__repldrive_osc=$(printf '\033]133;') __repldrive_bell=$(printf '\007') __repldrive_count=0
# An editor must be told that the marks take no room.
__repldrive_first= __repldrive_hide= __repldrive_show=
case ${KSH_VERSION-}:${YASH_VERSION-}:$(command -v help) in
*MIRBSD* | *LEGACY* | *PD*)
    __repldrive_hide=$(printf '\001')
    __repldrive_first=$(printf '\001\r') __repldrive_show=$__repldrive_hide
    ;;
# Only BusyBox has that builtin.
::help | :?*:*) __repldrive_hide='\[' __repldrive_show='\]' ;;
esac
__repldrive_open='${__repldrive_osc+${__repldrive_hide}${__repldrive_osc}'
__repldrive_close='${__repldrive_bell}${__repldrive_show}}'
__repldrive_counted='rd=${__repldrive_nonce};n=$((__repldrive_count+=1))'
# After a signal, ksh93 adds 256 and yash 384, where other shells add 128.
__repldrive_code='$(($?>256?128+$?%128:$?))'
# `skip=` is what was put in front of the prompt later, as a virtual environment does. That is not output.
__repldrive_done='${__repldrive_first-}'$__repldrive_open'D;'$__repldrive_code';'$__repldrive_counted';skip=${PS1%%??__repldrive_first*}'$__repldrive_close
__repldrive_drawn=$__repldrive_open'B;'$__repldrive_counted$__repldrive_close
__repldrive_continued=$__repldrive_open'B;k=s;'$__repldrive_counted$__repldrive_close

# repldrive types this name after a command that has replaced PS1.
__repldrive_install() {
    set -- "$?" "${PS1-}" "${PS2-}"
    case $2 in *__repldrive_osc*) PS1=$2 ;; *) PS1=$__repldrive_done$2$__repldrive_drawn ;; esac
    case $3 in *__repldrive_osc* | *"$__repldrive_bell"*) ;; *) PS2='${__repldrive_first-}'$3$__repldrive_continued ;; esac
    return "$1"
}
