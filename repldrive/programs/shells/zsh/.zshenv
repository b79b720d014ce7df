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

# The history variables go back to what repldrive set. Its start-up files for REPLs load the user's own.
__repldrive_after_rc_files() {
    emulate -L zsh
    local name
    for name in ${(k)__repldrive_settings}; do
        [[ ${(P)name} == "$__repldrive_settings[$name]" ]] && continue
        [[ $name == (PYTHONSTARTUP|PSQLRC|IRBRC) ]] && export REPLDRIVE_USERS_$name=${(P)name}
        typeset -g +r $name
        export $name=$__repldrive_settings[$name]
    done
    __repldrive_settings=()
}

__repldrive_evaluate() { {
    local code key
    while read -k key && [[ $key != $'\a' ]]; do code+=$key; done
    eval $code
} 2>/dev/null }

source ${${(%):-%x}:h}/marks.zsh

__repldrive_first_prompt() {
    local name
    __repldrive_after_rc_files
    __repldrive_begin
    for name in ${=__repldrive_pagers}; do export $name=cat; done
    unset __repldrive_pagers
    zle -N __repldrive_evaluate
    for name in emacs viins; do bindkey -M $name '\e[98~' __repldrive_evaluate; done
}

# A scheduled command also runs in the editor of an rc file's `vared`.
__repldrive_if_past_rc_files() {
    if [[ $ZSH_EVAL_CONTEXT == *file* ]]; then
        sched +1 __repldrive_if_past_rc_files
    elif (( $+__repldrive_pagers )); then
        __repldrive_prompt
    fi
}

# An rc file may replace precmd_functions. A scheduled command runs before the first prompt whatever they do.
if [[ -n $__repldrive_only_history ]]; then
    zmodload zsh/sched && sched +0 __repldrive_after_rc_files
else
    zmodload zsh/sched && sched +0 __repldrive_if_past_rc_files
    precmd_functions+=(__repldrive_prompt)
fi

if [[ -o rcs && -r ${ZDOTDIR-$HOME}/.zshenv ]]; then source "${ZDOTDIR-$HOME}/.zshenv"; fi
