# Follows marks.zsh into a zsh that is running already.

# It may have had a hook before, and lost a part.
if [[ -n ${__repldrive_nonce-} ]]; then
    PS2=${PS2//$__repldrive_nonce/$REPLDRIVE_NONCE} PROMPT_EOL_MARK=${PROMPT_EOL_MARK//$__repldrive_nonce/$REPLDRIVE_NONCE}
fi
typeset -g __repldrive_nonce=$REPLDRIVE_NONCE __repldrive_history=$REPLDRIVE_KEEPS_HISTORY
unset REPLDRIVE_NONCE REPLDRIVE_KEEPS_HISTORY

# The line that loaded this is forgotten. zsh cannot delete an entry, so it begins a new list.
if [[ ! -o hist_ignore_space ]]; then
    __rd=${HISTFILE-}
    __repldrive_unsave "$__rd" "^.*$__repldrive_nonce"
    HISTORY_IGNORE="(*$__repldrive_nonce*${HISTORY_IGNORE:+|$HISTORY_IGNORE})"
    [[ -z $__repldrive_history || -z $__rd ]] || fc -AI
    HISTFILE=
    fc -p "$__rd" $HISTSIZE $SAVEHIST
fi

__repldrive_begin
__repldrive_install
