# ksh, and zsh with some options, write a line to the history file before they run it. This cuts ours off again.
__repldrive_unsave() {
    if [ -f "$1" ] && command -p tail -n 2 "$1" | command -p grep -aq "$__repldrive_nonce"; then
        set -- "$1" "$(command -p grep -ab "$__repldrive_nonce" "$1" | command -p tail -n 1 | command -p cut -d: -f1)"
        command -p dd if=/dev/null of="$1" bs=1 seek="$2" 2>/dev/null
    fi
    return 0
}
