"""Real prompts, plug-ins and options, in a shell that is started with its hook and in one that is given it later."""

import os

import pytest

from tests import shells
from tests.support import missing, need, program

AUTOSUGGESTIONS = "/usr/share/zsh-autosuggestions/zsh-autosuggestions.zsh"
HIGHLIGHTING = "/usr/share/zsh-syntax-highlighting/zsh-syntax-highlighting.zsh"
# Neither Debian 12 nor conda-forge has bash-preexec. This imitates how it tells the user's command from others.
PREEXEC = """
    __bp_interactive_mode() { is_next=1; }
    __bp_trap() {
        [[ -t 1 && $is_next ]] || return 0
        is_next=
        [[ $PROMPT_COMMAND == *"$BASH_COMMAND"* ]] || echo "$BASH_COMMAND" >> ~/preexec
    }
    trap '__bp_trap "$_"' DEBUG
    PROMPT_COMMAND='echo precmd; __bp_interactive_mode'
"""
RC_FILES = {
    "bash starship": 'eval "$(starship init bash)"',
    "bash direnv": 'eval "$(direnv hook bash)"',
    "bash preexec": PREEXEC,
    "bash two lines": r"PS1='\u \w\n\$ ' PS0='starting\n'",
    "bash vi": "set -o vi",
    "bash strict": "set -eu",
    "bash verbose": "set -v",
    "bash read-only": "readonly PROMPT_COMMAND",
    "bash read-only and set": "declare -r PROMPT_COMMAND='history -a'",
    "zsh starship": 'eval "$(starship init zsh)"',
    "zsh direnv": 'eval "$(direnv hook zsh)"',
    "zsh plug-ins": f"source {AUTOSUGGESTIONS}; source {HIGHLIGHTING}",
    "zsh url-quote-magic": "autoload -Uz url-quote-magic; zle -N self-insert url-quote-magic",
    "zsh two lines": "PS1=$'%~\\n%# ' RPS1='%T'; precmd() { echo noise }; preexec() { echo noise }",
    "zsh aliases": "alias -g A='| awk' C='| wc -l' D='| diff'; setopt rc_quotes no_clobber sh_word_split",
    "zsh vi": "bindkey -v",
    "zsh strict": "set -eu",
    "zsh verbose": "set -v",
    "fish3 starship": "starship init fish | source",
    "fish4 starship": "starship init fish | source; direnv hook fish | source",
    "fish4 vi": "fish_vi_key_bindings; function fish_right_prompt; echo right; end",
    "ksh93 vi": "set -o vi; PS1='$PWD\n$ '",
    "tcsh aliases": "alias precmd 'echo noise'; alias postcmd 'echo noise'; set rprompt=right; bindkey -v",
}
PATHS = {"bash": ".bashrc", "zsh": ".zshrc", "ksh93": ".kshrc", "tcsh": ".tcshrc"}


@pytest.fixture(params=["started", "adopted"])
def with_rc(request, start, tmp_path):
    def with_rc(name, text):
        for wanted in (AUTOSUGGESTIONS, HIGHLIGHTING):
            if wanted in text and not os.path.exists(wanted):
                missing(wanted)
        for wanted in ("starship", "direnv"):
            if wanted in text:
                need(wanted)
        path = shells.fresh_home(tmp_path) / PATHS.get(name, ".config/fish/config.fish")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
        argv = shells.argv_of(name)
        return start(argv if request.param == "started" else program("relay", *argv), env={"LANG": "C.UTF-8"})

    return with_rc


def outcome(result):
    return result.output, result.exit_code


@pytest.mark.parametrize("title", RC_FILES)
def test_output_and_codes_are_exact(with_rc, title):
    shell = with_rc(title.split()[0], RC_FILES[title])
    for _ in range(2):
        assert outcome(shell.run("echo 'http://x/?a=1&b'")) == ("http://x/?a=1&b", 0)
        assert outcome(shell.run("sh -c 'printf a; exit 3' && true")) == ("a", 3)
    assert outcome(shell.run("echo one\necho two")) == ("one\ntwo", 0) or "verbose" in title


@pytest.mark.parametrize("title", ["bash starship", "bash direnv", "bash preexec", "bash read-only", "bash vi"])
def test_bash_keeps_what_the_last_command_left(with_rc, title):
    shell = with_rc("bash", RC_FILES[title])
    shell.run("true last")
    assert shell.run("echo $_").output == "last"
    shell.run("false | (exit 4)")
    assert shell.run("echo $? ${PIPESTATUS[@]}").output == "4 1 4"


def test_so_does_zsh(with_rc):
    shell = with_rc("zsh", RC_FILES["zsh plug-ins"])
    shell.run("true last")
    assert shell.run("echo $_").output == "last"
    shell.run("false | (exit 4)")
    assert shell.run("echo $? $pipestatus").output == "4 1 4"


@pytest.mark.parametrize(
    ("name", "text", "output"),
    [
        ("bash", "set -euvx", "+ echo hi\nhi"),
        ("bash", "trap 'echo before $BASH_COMMAND' DEBUG", "before echo hi\nhi"),
        ("bash", "set -T; trap 'echo before >&2' DEBUG", "before\nhi"),
        ("zsh", "PS4='+ '; set -eux", "+ echo hi\nhi"),
        ("zsh", "trap 'echo before' DEBUG", "before\nhi"),
        ("ksh93", "set -x", "+ echo hi\nhi"),
    ],
)
def test_tracing_shows_the_command_alone(with_rc, name, text, output):
    shell = with_rc(name, text)
    assert [shell.run("echo hi").output for _ in range(2)] == [output] * 2


def test_tracing_in_zsh_keeps_the_hook_off_the_screen(with_rc):
    shell = with_rc("zsh", "")
    shell.run("set -x")
    shell.run("echo hi")
    assert "__repldrive" not in shell.capture()


def test_a_preexec_function_still_gets_each_command(with_rc, tmp_path):
    shell = with_rc("bash", PREEXEC)
    assert [shell.run(f"echo {word}").output for word in ("a", "b")] == ["a", "b"]
    assert (tmp_path / "preexec").read_text().endswith("echo a\necho b\n")
