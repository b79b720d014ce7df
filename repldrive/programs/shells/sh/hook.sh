# repldrive's hook for dash and other plain shells, read through $ENV. They have only their prompts to carry marks.

if [ -n "${BASH_VERSION-}" ]; then
    . "${ENV%/*}/../bash/hook.bash"
    return
fi

__repldrive_nonce=${REPLDRIVE_NONCE-} __repldrive_pagers=${REPLDRIVE_PAGERS-}
if [ -n "${REPLDRIVE_SAVED_ENV+set}" ]; then ENV=$REPLDRIVE_SAVED_ENV; else unset ENV; fi
# The history variables go back to what repldrive set. Its start-up files for Python and psql load the user's own.
__repldrive_names=$REPLDRIVE_HISTORY
for __repldrive_name in $__repldrive_names; do eval "__repldrive_$__repldrive_name=\${$__repldrive_name-}"; done
unset REPLDRIVE_NONCE REPLDRIVE_PAGERS REPLDRIVE_SAVED_ENV REPLDRIVE_HISTORY REPLDRIVE_ONLY_HISTORY
if [ -r "${ENV-}" ]; then . "$ENV"; fi
[ "${PYTHONSTARTUP-}" = "$__repldrive_PYTHONSTARTUP" ] || export REPLDRIVE_USERS_PYTHONSTARTUP="${PYTHONSTARTUP-}"
[ "${PSQLRC-}" = "${__repldrive_PSQLRC-}" ] || export REPLDRIVE_USERS_PSQLRC="${PSQLRC-}"
for __repldrive_name in $__repldrive_names; do
    eval "export $__repldrive_name=\"\$__repldrive_$__repldrive_name\"; unset __repldrive_$__repldrive_name"
done
for __repldrive_name in $__repldrive_pagers; do export "$__repldrive_name=cat"; done
unset __repldrive_name __repldrive_names __repldrive_pagers
if [ -z "$__repldrive_nonce" ]; then return; fi

# The prompts only name these, so printing a prompt marks nothing, and in a shell that inherits one they vanish.
__repldrive_osc=$(printf '\033]133;') __repldrive_bell=$(printf '\a')
# `skip=` is what was put in front of the prompt later, as a virtual environment does. That is not output.
__repldrive_done='${__repldrive_osc+${__repldrive_osc}D;$?;rd=$__repldrive_nonce;skip=${PS1%%??__repldrive_osc*}$__repldrive_bell}'
__repldrive_drawn='${__repldrive_osc+${__repldrive_osc}B;rd=$__repldrive_nonce$__repldrive_bell}'
__repldrive_continued='${__repldrive_osc+${__repldrive_osc}B;k=s;rd=$__repldrive_nonce$__repldrive_bell}'

# repldrive types this name after a command that has replaced PS1.
__repldrive_install() {
    set -- "$?" "${PS1-}" "${PS2-}"
    case $2 in *__repldrive_osc*) PS1=$2 ;; *) PS1=$__repldrive_done$2$__repldrive_drawn ;; esac
    case $3 in *__repldrive_osc*) PS2=$3 ;; *) PS2=$3$__repldrive_continued ;; esac
    return "$1"
}
__repldrive_install
