# repldrive's hook for bash, read in the place of its rc files. It loads what bash would have loaded, then adds the marks.

__repldrive_nonce=${REPLDRIVE_NONCE-} __repldrive_pagers=${REPLDRIVE_PAGERS-}
__repldrive_only_history=${REPLDRIVE_ONLY_HISTORY-} __repldrive_history=${HISTFILE-}
__repldrive_flags=" ${REPLDRIVE_FLAGS-} " __repldrive_rcfile=${REPLDRIVE_RCFILE-~/.bashrc}
if [[ ${REPLDRIVE_SAVED_ENV+set} ]]; then ENV=$REPLDRIVE_SAVED_ENV; else unset ENV; fi

if [[ ${REPLDRIVE_FLAGS+set} ]]; then
    set +o posix
    shopt -u inherit_errexit 2>/dev/null
    [[ ${HISTFILE-} == ~/.sh_history ]] && __repldrive_history=
    if ! shopt -q login_shell; then
        __repldrive_files=(/etc/bash.bashrc /etc/bash/bashrc "$__repldrive_rcfile")
        [[ $__repldrive_flags == *" --norc "* ]] && __repldrive_files=("")
    elif [[ $__repldrive_flags != *" --noprofile "* ]]; then
        for __repldrive_file in ~/.bash_profile ~/.bash_login ~/.profile; do
            [[ -r $__repldrive_file ]] && break
        done
        __repldrive_files=(/etc/profile "$__repldrive_file")
    fi
else # it was started as sh
    __repldrive_files=("${ENV-}")
fi
__repldrive_settings=()
for __repldrive_file in ${REPLDRIVE_HISTORY-}; do __repldrive_settings+=("$__repldrive_file=${!__repldrive_file-}"); done
unset REPLDRIVE_NONCE REPLDRIVE_PAGERS REPLDRIVE_FLAGS REPLDRIVE_RCFILE REPLDRIVE_SAVED_ENV REPLDRIVE_HOOK
unset REPLDRIVE_HISTORY REPLDRIVE_ONLY_HISTORY

# Before the rc files can make aliases.
builtin source "${BASH_SOURCE%/*}/marks.bash"
builtin source "${BASH_SOURCE%/*}/history.bash"

if [[ ! $__repldrive_history ]]; then
    # Assigning to this trims the file at once. So it stands for a variable that ignores assignments.
    unset HISTFILESIZE
    declare -n HISTFILESIZE=DIRSTACK 2>/dev/null || : # before 4.3, bash has no references
    __repldrive_without_history_file
fi
# Through a reference, so that an rc file cannot make the name itself read-only.
unset HISTFILE
declare -n HISTFILE=__repldrive_their_history 2>/dev/null || :
HISTFILE=$__repldrive_history

__repldrive_evaluate() {
    local code
    IFS= builtin read -rd $'\a' code && builtin eval "$code"
} 2>/dev/null

# Not in a function, where the files' `declare`s would be local.
for __repldrive_file in "${__repldrive_files[@]-}"; do
    if [[ -r $__repldrive_file ]]; then builtin source "$__repldrive_file"; fi
done

# The history variables go back to what repldrive set. Its start-up files for REPLs load the user's own.
builtin unset -n HISTFILE 2>/dev/null || :
builtin export "HISTFILE=$__repldrive_history"
for __repldrive_file in ${__repldrive_settings[@]+"${__repldrive_settings[@]}"}; do
    __repldrive_name=${__repldrive_file%%=*}
    case $__repldrive_name=${!__repldrive_name-} in
    "$__repldrive_file") ;;
    PYTHONSTARTUP=* | PSQLRC=* | IRBRC=*) builtin export "REPLDRIVE_USERS_$__repldrive_name=${!__repldrive_name-}" ;;
    esac
    builtin export "$__repldrive_file" 2>/dev/null || :
done
for __repldrive_file in $__repldrive_pagers; do builtin export "$__repldrive_file=cat"; done
builtin unset __repldrive_file __repldrive_files __repldrive_flags __repldrive_rcfile __repldrive_pagers
builtin unset __repldrive_name __repldrive_settings
builtin export -n __repldrive_their_history
if [[ $__repldrive_only_history ]]; then return; fi

if [[ $__repldrive_nonce ]]; then
    builtin bind -m emacs -x '"\e[98~": __repldrive_evaluate' 2>/dev/null
    builtin bind -m vi-insert -x '"\e[98~": __repldrive_evaluate' 2>/dev/null
    __repldrive_begin
else # the terminal carries no escape sequences, so repldrive will ask
    __repldrive_drop_winpty
    builtin set +H
    builtin bind 'set enable-bracketed-paste off' 2>/dev/null
    __repldrive_status() {
        local status=$?
        builtin echo "$status"
        return "$status"
    }
fi
