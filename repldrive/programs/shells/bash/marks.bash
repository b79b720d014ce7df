# The marks of repldrive's hook for bash. It is read before the rc files can make aliases, or typed in later.
# An assignment that is an argument is quoted whole, for the sake of `set -k`.

# Not to the output, in case of `exec > file`. After `su -c`, there is no /dev/tty.
__repldrive_mark() {
    builtin printf '\e]133;%s;rd=%s%s\a' "$1" "$__repldrive_nonce" "${2-}" >/dev/tty ||
        builtin printf '\e]133;%s;rd=%s%s\a' "$1" "$__repldrive_nonce" "${2-}" >&0
}

# What the user's DEBUG trap and `set -x` say of these goes nowhere. The real outputs are kept as 8 and 9.
# `&& :` keeps the status for the user's own PROMPT_COMMAND, without tripping `set -e`.
__repldrive_first='{ __repldrive_done && :; } 8>&2 2>/dev/null 9>&1 >/dev/null'
__repldrive_last='{ __repldrive_prompt; } >/dev/null 2>&1'
# In a mark, this is an unknown parameter. It is there for its side effect: it undoes `unset PROMPT_COMMAND`.
__repldrive_repair='${__repldrive_nonce#"${PROMPT_COMMAND[9999]:=$__repldrive_last}"}'
# PS0 goes to standard error. Through a pipe, its mark would come after the output.
__repldrive_direct='${__repldrive_is_piped:+$({ __repldrive_drain; __repldrive_mark C; } 8>&2 2>/dev/null >&2)}'

__repldrive_done() {
    local "status=$?" "echoed="
    if [[ ! ${__repldrive_is_done-} ]]; then
        __repldrive_is_piped=
        if [[ -p /dev/fd/8 ]]; then __repldrive_is_piped=1; fi
        if [[ $__repldrive_is_piped || -p /dev/fd/9 ]]; then __repldrive_drain; fi
        if [[ $- == *v* && ! ${1-} ]]; then echoed=";skip=$__repldrive_first"; fi
        __repldrive_mark "D;$status" "$echoed"
    fi
    __repldrive_is_done=1
    # The command may have read an rc file again.
    [[ $__repldrive_history ]] || builtin export "HISTFILE=" || :
    # Before 5.1, bash runs only the first element of PROMPT_COMMAND.
    ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) || [[ ${1-} ]] || __repldrive_prompt
    return "$status"
}

# After `exec > >(tee log)`, the output may still be on its way. Only Linux can look into the pipe.
__repldrive_drain() {
    local fd round
    for fd in 8 9; do
        for ((round = 0; round < 500; round++)); do
            [[ -p /proc/self/fd/$fd ]] && builtin read -t 0 </proc/self/fd/$fd || break
            command -p sleep 0.01
        done
    done
    command -p sleep 0.05 || :
}

__repldrive_prompt() {
    __repldrive_done late && :
    __repldrive_is_done= __repldrive_has_saved=
    [[ ! ${__repldrive_stand_in-} ]] || builtin unset -f "$__repldrive_stand_in"
    __repldrive_stand_in=
    [[ ${PROMPT_COMMAND[*]-}${PS0-}${PS2-} == "${__repldrive_installed-none}" ]] || __repldrive_install
    __repldrive_mark A ";cwd=${PWD//[[:cntrl:]]/?}"
}

# Again at each prompt, since any command may assign to these.
__repldrive_install() {
    local first theirs repair call output continuation
    first=$__repldrive_first$'\n' theirs=${PROMPT_COMMAND-} repair=
    if [[ $theirs == "$first"* && ${PROMPT_COMMAND[9999]-} == "$__repldrive_last" ]]; then
        repair=1
    elif builtin export -n "PROMPT_COMMAND=$theirs" 2>/dev/null; then
        repair=1
        [[ $theirs == "$first"* ]] || PROMPT_COMMAND=$first${theirs//"$first"/$':\n'}
        PROMPT_COMMAND[9999]=$__repldrive_last
    else
        # It is read-only, so PS1 has to do.
        call='\[$({ __repldrive_prompt; } >/dev/null 2>&1)\]'
        [[ ${PS1-} == *"$call"* ]] || PS1=$call${PS1-}
        builtin export -n PS1
    fi
    output="\\e]133;C;rd=$__repldrive_nonce${repair:+;$__repldrive_repair}\\a"
    continuation="\\[\\e]133;B;k=s;rd=$__repldrive_nonce\\a\\]"
    [[ ${PS0-} == *"$output"* ]] || PS0=${PS0:+"\\e]133;C;k=p;rd=$__repldrive_nonce\\a$PS0"}$__repldrive_direct$output
    [[ ${PS2-} == *"$continuation"* ]] || PS2=${PS2-}$continuation
    builtin export -n PS0 PS2
    [[ ! $repair ]] || __repldrive_installed=${PROMPT_COMMAND[*]}$PS0$PS2
}

# Git Bash has node, psql and others run through winpty, for the sake of its own window. That would put a second
# console in between, which drops marks and hides modes.
__repldrive_drop_winpty() {
    local name
    for name in "${!BASH_ALIASES[@]}"; do
        case ${BASH_ALIASES[$name]} in "winpty $name" | "winpty $name.exe") builtin unalias "$name" ;; esac
    done
}

__repldrive_begin() {
    __repldrive_drop_winpty
    builtin set +H
    # Several lines are one command only as a paste, which is off by default before 5.1.
    builtin bind 'set enable-bracketed-paste on' 2>/dev/null || :
    __repldrive_install
}
