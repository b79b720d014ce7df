# repldrive's hook for fish, read after the user's own configuration, or typed in later.

# The history variables go back to what repldrive set. Its start-up files for REPLs load the user's own.
for name in (string split ' ' $REPLDRIVE_HISTORY)
    set -l ours REPLDRIVE_OURS_$name
    set -q $ours; or continue
    if contains $name PYTHONSTARTUP PSQLRC IRBRC; and test "$$name" != "$$ours"
        set -gx REPLDRIVE_USERS_$name $$name
    end
    set -gx $name $$ours
    set -e $ours
end
set -g __repldrive_nonce $REPLDRIVE_NONCE
for name in (string split -n ' ' -- "$REPLDRIVE_PAGERS")
    set -gx $name cat
end
set -e REPLDRIVE_NONCE REPLDRIVE_PAGERS REPLDRIVE_HOOK REPLDRIVE_HISTORY REPLDRIVE_ONLY_HISTORY REPLDRIVE_KEEPS_HISTORY name
test -n "$__repldrive_nonce"; or exit 0 # this leaves only the file

function __repldrive_mark
    printf '\e]133;%s;rd=%s%s\a' $argv[1] $__repldrive_nonce "$argv[2]" >/dev/tty
end

function __repldrive_output --on-event fish_preexec
    __repldrive_mark C
    set -g __repldrive_is_running $status_generation
end

function __repldrive_done --on-event fish_postexec
    set -l code $status
    # `set`, and a job in the background, leave the status of an earlier command.
    test "$status_generation" != "$__repldrive_is_running"; or set code 0
    __repldrive_mark "D;$code"
    set -e __repldrive_is_running
end

function __repldrive_prompt --on-event fish_prompt --on-event fish_cancel
    set -q __repldrive_is_running; and return # it is `read` that was cancelled
    __repldrive_mark A ";cwd="(string replace -ra '[[:cntrl:]]' '?' -- $PWD)
end

function __repldrive_question --on-event fish_read
    __repldrive_mark 'B;k=q'
end

function __repldrive_refused --on-event fish_posterror
    __repldrive_mark 'D;2'
end

# fish has no continuation prompt, so only the key itself can tell that a command is incomplete.
function __repldrive_enter
    if set -q __repldrive_is_running # this is `read`, whose text is no command
        commandline -f execute
        return
    end
    commandline --is-valid
    set -l verdict $status
    if test $verdict = 1; and string match -qr '(?<!\x5c)(\x5c\x5c)*\x5c$' -- (commandline)[-1]
        set verdict 2 # a final backslash is called an error, but Enter continues the line
    end
    if test $verdict = 1; and commandline | string match -qr '\S'
        # Left to itself, fish would draw the text again with its error, and keep it on the line for the next command.
        echo >/dev/tty
        __repldrive_mark C
        set -l fish (status fish-path)
        $fish --no-config --no-execute -c (commandline | string collect) 2>/dev/tty
        __repldrive_mark 'D;2'
        commandline -f cancel-commandline
        return
    end
    commandline -f execute
    test $verdict != 2; or __repldrive_mark 'B;k=s'
end

function __repldrive_bind --on-event fish_prompt
    functions -e __repldrive_bind
    bind -M paste \t 'commandline -i \t' # before 4.0, fish drops the tabs in a paste
    if functions -q __fish_paste # since 4.0 it does that here, and drops indentation too
        function __fish_paste
            commandline -i -- (string replace -ra '\r\n?' \n -- $argv[1] | string replace -ra '[^\t[:^cntrl:]]' '')
        end
    end
    for mode in default insert
        bind -M $mode \r __repldrive_enter
        bind -M $mode \n __repldrive_enter
        bind -M $mode \e\[24\;8~ cancel-commandline
    end
end
