# The marks of repldrive's hook for zsh. It is read before the rc files, or typed in later.

# Its callers quote the letter, which could be a global alias. Not to the output, in case of `exec > file`.
# After `su -c`, there is no /dev/tty.
__repldrive_mark() {
    builtin printf '\e]133;%s;rd=%s%s\a' $1 $__repldrive_nonce "${2-}" >/dev/tty ||
        builtin printf '\e]133;%s;rd=%s%s\a' $1 $__repldrive_nonce "${2-}" >&0
}

# The inner braces silence errors and `set -x`. zsh ignores a function's own redirection when it calls it as a hook.
__repldrive_done() { {
    __repldrive_status=$?
    # After `exec > >(tee log)`, the output may still be on its way.
    if [[ -p /dev/fd/1 ]]; then command -p sleep 0.1; fi
    __repldrive_mark "D;$__repldrive_status"
} 2>/dev/null }

__repldrive_output() { {
    __repldrive_mark 'C'
} 2>/dev/null }

__repldrive_prompt() { {
    __repldrive_done
    if (( $+functions[__repldrive_first_prompt] )); then
        __repldrive_first_prompt
        unfunction __repldrive_first_prompt
    fi
    # The command may have read an rc file again.
    [[ -n $__repldrive_history ]] || HISTFILE=
    [[ -z ${__repldrive_stand_in-} ]] || unset -f $__repldrive_stand_in || :
    __repldrive_stand_in=
    # That sign would mark the end too soon.
    [[ ! -p /dev/fd/1 ]] || unsetopt prompt_sp
    __repldrive_install
    __repldrive_mark 'A' ";cwd=${PWD//[[:cntrl:]]/?}"
} 2>/dev/null }

# Again at each prompt, since any command may assign to these. PS1 is left alone.
__repldrive_install() {
    emulate -L zsh
    precmd_functions=(__repldrive_done ${precmd_functions:#__repldrive_*} __repldrive_prompt)
    preexec_functions=(${preexec_functions:#__repldrive_*} __repldrive_output)
    local continuation=$'%{\e]133;B;k=s;rd='$__repldrive_nonce$'\a%}'
    [[ $PS2 == *$continuation* ]] || PS2+=$continuation
    # zsh draws this sign after every command, before any precmd function, so the end is marked here first.
    local end=$'%{\e]133;D;%?;rd='$__repldrive_nonce$'\a%}'
    [[ $PROMPT_EOL_MARK == $end* ]] || PROMPT_EOL_MARK=$end${PROMPT_EOL_MARK-%B%S%#%s%b}
    typeset -g +x PS2 PROMPT_EOL_MARK
}

__repldrive_begin() {
    setopt no_bang_hist no_correct no_correct_all interactive_comments
}
