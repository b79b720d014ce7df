# ksh93, and zsh with some options, write a line to the history file before they run it. This cuts ours off again,
# unless another shell has added one since. It takes the file, and a pattern for all of the entry.
__repldrive_unsave() {
    if [ -f "$1" ] && command -p tail -n 2 "$1" | LC_ALL=C command -p grep -aq "$2"; then
        set -- "$1" "$(LC_ALL=C command -p grep -abo "$2" "$1")"
        command -p dd if=/dev/null of="$1" bs=1 seek="${2%%:*}" 2>/dev/null
    fi
    unset -f __repldrive_unsave
}
