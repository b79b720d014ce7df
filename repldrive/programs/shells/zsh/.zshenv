# repldrive's hook for zsh. It puts ZDOTDIR back, so that zsh goes on to read the user's own files.

typeset -g __repldrive_nonce=$REPLDRIVE_NONCE __repldrive_pagers=$REPLDRIVE_PAGERS
if (( $+REPLDRIVE_SAVED_ZDOTDIR )); then ZDOTDIR=$REPLDRIVE_SAVED_ZDOTDIR; else unset ZDOTDIR; fi
[[ $REPLDRIVE_FLAGS == -f ]] && unsetopt rcs
typeset -g __repldrive_only_history=$REPLDRIVE_ONLY_HISTORY __repldrive_history=$HISTFILE
typeset -gA __repldrive_settings
() {
    local name
    for name in ${=REPLDRIVE_HISTORY}; do __repldrive_settings[$name]=${(P)name}; done
}
unset REPLDRIVE_NONCE REPLDRIVE_PAGERS REPLDRIVE_FLAGS REPLDRIVE_SAVED_ZDOTDIR REPLDRIVE_HISTORY REPLDRIVE_ONLY_HISTORY

# The history variables go back to what repldrive set. Its start-up files for Python and psql load the user's own.
__repldrive_after_rc_files() {
    emulate -L zsh
    local name
    for name in ${(k)__repldrive_settings}; do
        [[ ${(P)name} == "$__repldrive_settings[$name]" ]] && continue
        [[ $name == (PYTHONSTARTUP|PSQLRC) ]] && export REPLDRIVE_USERS_$name=${(P)name}
        typeset -g +r $name
        export $name=$__repldrive_settings[$name]
    done
    __repldrive_settings=()
}

__repldrive_evaluate() {
    local code key
    while read -k key && [[ $key != $'\a' ]]; do code+=$key; done
    eval $code
} 2>/dev/null

# The marks go to /dev/tty, in case of `exec > file`.
__repldrive_done() {
    builtin printf '\e]133;D;%s;rd=%s\a' $? $__repldrive_nonce >/dev/tty
} 2>/dev/null

__repldrive_output() {
    builtin printf '\e]133;C;rd=%s\a' $__repldrive_nonce >/dev/tty
} 2>/dev/null

__repldrive_prompt() {
    __repldrive_done
    __repldrive_after_rc_files
    [[ -n $__repldrive_history ]] || HISTFILE=  # the command may have read an rc file again
    if (( $+__repldrive_pagers )); then  # the first prompt: the rc files have run
        setopt no_bang_hist no_correct no_correct_all interactive_comments
        local name
        for name in ${=__repldrive_pagers}; do export $name=cat; done
        unset __repldrive_pagers
        zle -N __repldrive_evaluate
        for name in emacs viins; do bindkey -M $name '\e[98~' __repldrive_evaluate; done
    fi
    [[ -z ${__repldrive_stand_in-} ]] || unset -f $__repldrive_stand_in || :
    __repldrive_stand_in=
    __repldrive_install
    builtin printf '\e]133;A;rd=%s;cwd=%s\a' $__repldrive_nonce "${PWD//[[:cntrl:]]/?}" >/dev/tty
} 2>/dev/null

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
}

# An rc file may replace precmd_functions. A scheduled command runs before the first prompt whatever they do.
if [[ -n $__repldrive_only_history ]]; then
    zmodload zsh/sched && sched +0 __repldrive_after_rc_files
else
    zmodload zsh/sched && sched +0 '(( $+__repldrive_pagers )) && __repldrive_prompt'
    precmd_functions+=(__repldrive_prompt)
fi

if [[ -o rcs && -r ${ZDOTDIR-$HOME}/.zshenv ]]; then source "${ZDOTDIR-$HOME}/.zshenv"; fi
