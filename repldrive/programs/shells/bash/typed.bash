# Follows marks.bash into a bash that is running already.

__repldrive_nonce=$REPLDRIVE_NONCE __repldrive_history=$REPLDRIVE_KEEPS_HISTORY __repldrive_is_done=
builtin unset REPLDRIVE_NONCE REPLDRIVE_KEEPS_HISTORY

# The line that loaded this is forgotten.
__rd=$(HISTTIMEFORMAT= builtin history 1)
if [[ $__rd == *"$__repldrive_nonce"* ]]; then
    __rd=${__rd#"${__rd%%[0-9]*}"}
    builtin history -d "${__rd%%[!0-9]*}"
fi
if [[ ! $__repldrive_history ]]; then __repldrive_without_history_file; fi

__repldrive_begin
