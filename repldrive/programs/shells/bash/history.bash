# Many a PROMPT_COMMAND saves, clears and reloads the history. With no file, that would fail, or lose it.
__repldrive_without_history_file() {
    function history {
        case $* in
        -[aw]) export "HISTFILE=" 2>/dev/null; __repldrive_has_saved=1 ;;
        -[nr]) __repldrive_has_saved= ;;
        -c) [[ ${__repldrive_has_saved-} ]] || builtin history -c ;;
        *) builtin history "$@" ;;
        esac
    }
    # For a bash that is started without this hook.
    export -f history
}
