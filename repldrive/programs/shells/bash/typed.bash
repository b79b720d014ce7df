# Follows marks.bash into a bash that is running already.

# It may have had a hook before, and lost a part.
if [[ ${__repldrive_nonce-} ]]; then
    PS0=${PS0-} PS2=${PS2-}
    PS0=${PS0//$__repldrive_nonce/$REPLDRIVE_NONCE} PS2=${PS2//$__repldrive_nonce/$REPLDRIVE_NONCE}
fi
__repldrive_nonce=$REPLDRIVE_NONCE __repldrive_history=$REPLDRIVE_KEEPS_HISTORY __repldrive_is_done=
builtin unset REPLDRIVE_NONCE REPLDRIVE_KEEPS_HISTORY

# The line that loaded this is forgotten.
__rd=$(HISTTIMEFORMAT= builtin history 1)
if [[ $__rd == *"$__repldrive_nonce"* ]]; then
    __rd=${__rd#"${__rd%%[0-9]*}"}
    builtin history -d "${__rd%%[!0-9]*}"
fi
if [[ ! $__repldrive_history ]]; then __repldrive_without_history_file; fi

# A restricted shell may not redirect, so it could not write the marks.
[[ $- == *r* ]] || __repldrive_begin
