# repldrive's hook for dash and other plain shells, read through $ENV.

if [ -n "${BASH_VERSION-}" ]; then
    . "${ENV%/*}/../bash/hook.bash"
    return
fi

__repldrive_nonce=${REPLDRIVE_NONCE-} __repldrive_pagers=${REPLDRIVE_PAGERS-} __repldrive_folder=${ENV%/*}
if [ -n "${REPLDRIVE_SAVED_ENV+set}" ]; then ENV=$REPLDRIVE_SAVED_ENV; else unset ENV; fi
# The history variables go back to what repldrive set. Its start-up files for REPLs load the user's own.
__repldrive_names=$REPLDRIVE_HISTORY
for __repldrive_name in $__repldrive_names; do eval "__repldrive_$__repldrive_name=\${$__repldrive_name-}"; done
unset REPLDRIVE_NONCE REPLDRIVE_PAGERS REPLDRIVE_SAVED_ENV REPLDRIVE_HISTORY REPLDRIVE_ONLY_HISTORY
if [ -r "${ENV-}" ]; then . "$ENV"; fi
[ "${PYTHONSTARTUP-}" = "$__repldrive_PYTHONSTARTUP" ] || export REPLDRIVE_USERS_PYTHONSTARTUP="${PYTHONSTARTUP-}"
[ "${PSQLRC-}" = "${__repldrive_PSQLRC-}" ] || export REPLDRIVE_USERS_PSQLRC="${PSQLRC-}"
[ "${IRBRC-}" = "${__repldrive_IRBRC-}" ] || export REPLDRIVE_USERS_IRBRC="${IRBRC-}"
for __repldrive_name in $__repldrive_names; do
    eval "export $__repldrive_name=\"\$__repldrive_$__repldrive_name\"; unset __repldrive_$__repldrive_name"
done
for __repldrive_name in $__repldrive_pagers; do export "$__repldrive_name=cat"; done
unset __repldrive_name __repldrive_names __repldrive_pagers
if [ -z "$__repldrive_nonce" ]; then return; fi

. "$__repldrive_folder/marks.sh"
unset __repldrive_folder
__repldrive_install
