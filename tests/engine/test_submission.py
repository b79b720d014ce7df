"""Input arrives exactly once, whole, and at the right reader."""

import hashlib
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

import repldrive as rd
from tests.support import BASH, PYTHON, child, linux_only, need, program, python, recorded

LONG_TEXTS = {
    "short": "hello",
    "63 characters": "x" * 63,
    "150 lines": "\n".join(f"línea {n} 中文 ❯" for n in range(150)),
    "100 KB": "0123456789" * 10_000,
}


@recorded
@pytest.mark.parametrize(("prompt", "profile"), [("❯ ", None), ("> ", None), ("❯ ", "claude")])
def test_enter_waits_until_a_slow_program_has_taken_the_text(start_anyhow, prompt, profile):
    chat = start_anyhow(program("slow_chat", prompt), profile=profile)
    chat.send_command("hello")
    assert chat.wait_for(re.compile("submitted (.*)")).groups == ("b'hello'",)


def test_several_lines_are_one_submission_to_bash(bash):
    bash.send_command("echo A\necho B")
    bash.wait_for_ready()
    assert bash.capture() == "$ echo A\necho B\nA\nB\n$"


def test_a_tab_reaches_bash(bash):
    bash.send_command("printf %s 'a\tb' | od -An -c")
    bash.wait_for(re.compile(r"a +\\t +b"))


def test_a_tab_reaches_python_and_does_not_complete(start):
    py = start(PYTHON)
    py.send_command("print(ascii('pri\tx'))")
    py.wait_for(r"'pri\tx'")


def test_a_tab_is_not_typed_ahead_of_a_line_editor(bash, gate):
    bash.send_command(gate.wait)
    with pytest.raises(rd.NotReadyError, match="Nothing was written"):
        bash.send_command("echo 'a\tb'", timeout=0.5)


@pytest.mark.parametrize("text", LONG_TEXTS.values(), ids=LONG_TEXTS)
@pytest.mark.parametrize("repl", ["python", "bash"])
def test_text_arrives_unaltered(start, repl, text):
    if (
        repl == "python"
        and len(text) > 50_000
        and b"libedit" in subprocess.check_output(python("import readline; print(readline.__doc__)"))
    ):
        text = text[:5000]  # it takes time by the square of a line's length
    session = start(PYTHON if repl == "python" else BASH)
    if repl == "python":
        session.send_command(f"import hashlib; print(hashlib.md5('''{text}'''.encode()).hexdigest())")
    else:
        session.send_command(f"printf %s '{text}' | {need('md5sum')}")
    session.wait_for(hashlib.md5(text.encode()).hexdigest())


def test_enter_does_not_come_with_a_paste_to_an_editor_that_would_swallow_it(start):
    source = """
        import os, tty
        tty.setcbreak(0)
        print("\\x1b[?2004h>>> ", end="", flush=True)
        print(ascii(os.read(0, 4096)), end=" ", flush=True)
        print(ascii(os.read(0, 4096)), "end")
        input()
    """
    session = start(python(source), profile="python")
    session.send_command("1")
    session.wait_for(r"b'\x1b[200~1\x1b[201~' b'\n' end", anywhere=True)


def test_no_paste_markers_unless_the_program_asked(start_anyhow):
    reader = start_anyhow(child("""printf '> '; read -r x; printf '<%q>\\n' "$x" """))
    reader.send_command("hi")
    assert reader.wait_for(re.compile("<(.*)>")).groups == ("hi",)


def test_no_paste_markers_for_a_command_that_bash_has_just_started(bash):
    for _ in range(5):
        bash.send_command("""read -r x; printf '<%q>\\n' "$x" """)
        bash.send_command("hi")
        assert bash.wait_for(re.compile("^<(.*)>")).groups == ("hi",)


@pytest.mark.parametrize("send", ["send_command", "send_text", "paste"])
def test_a_line_that_the_kernel_would_cut_is_refused(start, send):
    counter = start(["wc", "-c"])
    with pytest.raises(rd.InputError, match="5,000 bytes"):
        getattr(counter, send)("x" * 5000)
    counter.send_keys("C-d")
    counter.wait_for(re.compile(r"^\s*0$"))


def test_the_line_limit_counts_what_is_already_on_the_line(start):
    counter = start(["wc", "-c"])
    counter.send_text("x" * 1000)
    with pytest.raises(rd.InputError):
        counter.send_text("x" * 4000)
    counter.send_keys("Enter", "C-d")
    counter.wait_for("1001")


def test_words_that_tmux_would_interpret_arrive_unchanged(start):
    reader = start(child('while printf "> "; read -r x; do echo "<$x>"; done'))
    for text in ["--help", "a;", "Enter", "C-c", "/clear", "", " padded é"]:
        reader.send_command(text)
        reader.wait_for(f"<{text.strip()}>")


def test_text_cannot_end_a_paste_early(bash):
    for send in (bash.paste, bash.send_command):
        with pytest.raises(rd.InputError):
            send("a\x1b[201~echo injected\r")
    assert bash.capture() == "$"


@recorded
def test_input_is_not_sent_into_a_flush(start_anyhow):
    source = "import termios, time; time.sleep(1); termios.tcflush(0, termios.TCIFLUSH); print('got', input('> '))"
    flusher = start_anyhow(python(source))
    flusher.send_command("hi")
    flusher.wait_for("got hi")


def test_two_threads_never_interleave(start):
    cat = start(child("printf '❯ '; exec cat > lines"))
    texts = [letter * 300 for letter in "ABCDEFGH"]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(cat.send_command, texts))
    cat.send_keys("C-d")
    cat.wait_for_exit()
    with open(f"{cat.info().cwd}/lines") as lines:
        assert sorted(lines.read().split()) == texts


def test_a_menu_is_never_typed_into(start_anyhow, tmp_path):
    menu = start_anyhow(program("menu", 0, "Allow?", "Yes", "No"))
    with pytest.raises(rd.BlockedError, match="'Yes', 'No'") as caught:
        menu.send_command("status?")
    assert caught.value.phase == "dialog"
    assert caught.value.dialog.options == ["Yes", "No"]
    assert (tmp_path / "keys").read_bytes() == b""


@pytest.mark.parametrize(
    "argv", [child("read -rsp 'Password: ' x"), python("import getpass; getpass.getpass()")], ids=["read -s", "getpass"]
)
def test_a_password_prompt_is_never_typed_into(start_anyhow, argv):
    asker = start_anyhow(argv)
    asker.wait_for("Password:")
    with pytest.raises(rd.HumanRequiredError):
        asker.send_command("ls")
    assert asker.info().phase == "password"


@linux_only
def test_a_password_prompt_that_the_last_command_raises_is_not_typed_into(bash):
    bash.send_command("read -rs secret")
    with pytest.raises(rd.HumanRequiredError):
        bash.send_command("ls")


def test_nothing_is_submitted_after_exit(start):
    gone = start(child("echo bye; exit 4"))
    gone.wait_for_exit()
    for send in (gone.send_command, gone.send_text):
        with pytest.raises(rd.ExitedError, match="bye") as caught:
            send("x")
        assert caught.value.exit_code == 4


def test_settle_sends_enter_apart_from_the_text(start):
    keys = start(program("keys", "❯\r\n"))
    keys.wait_for("listening")
    keys.send_command("ab", settle=0.3)
    keys.wait_for("read b'ab'\nread b'\\r'")


def test_a_megabyte_comes_back_from_a_raw_cat(start):
    cat = start(child("stty raw -echo; cat"))
    cat.send_text("0123456789" * 100_000)
    cat.send_text("\r\n\x1b[mEND")
    cat.wait_for("END")
    assert cat.read().text == "0123456789" * 100_000 + "\nEND"


def test_a_write_that_times_out_says_how_far_it_got_and_never_goes_on(start, gate):
    source = "import os, select\nn = 0\nwhile select.select([0], [], [], 0.5)[0]: n += len(os.read(0, 9999))\nprint(n)"
    stuck = start(["bash", "-c", f'stty raw -echo; echo raw; {gate.wait}; "$@"', "_", *python(source)])
    stuck.wait_for("raw")
    with pytest.raises(rd.WaitTimeoutError, match="of 1,000,000 bytes were written") as caught:
        stuck.send_text("x" * 1_000_000, timeout=0.3)
    gate.open()
    stuck.wait_for_exit()
    assert stuck.capture().split() == ["raw", str(caught.value.written)]


def test_text_left_by_a_failed_submission_is_not_joined_to_the_next(start, gate):
    late = start(child(f"stty raw -echo; printf '❯ '; {gate.wait}; cat"))
    with pytest.raises(rd.NotSubmittedError, match="Enter was not sent"):
        late.send_command("first", timeout=0.5)
    gate.open()
    with pytest.raises(rd.NotSubmittedError, match="unsent text"):
        late.send_command("second")
    late.send_enter()
    late.send_command("second")


@recorded
def test_a_question_that_takes_one_key_gets_no_enter(start_anyhow):
    session = start_anyhow(child("""read -n1 -p 'Go on? [y/N] '; echo; read -p 'Name: ' n; echo "<$n>" """))
    session.send_command("y")
    session.wait_for("Name: ")
    session.send_command("me")
    assert session.wait_for(re.compile("<(.*)>")).groups == ("me",)


def test_lines_are_separate_commands_where_a_paste_would_be_one(start):
    sqlite = start([need("sqlite3")])
    sqlite.send_command(".mode csv\n.headers on\nselect 6 * 7 as answer;")
    sqlite.wait_for("answer\n42")


def test_a_command_to_vim_is_typed_and_not_pasted(start):
    vim = start([need("vim"), "--clean"])
    vim.send_command(":cquit 7")
    assert vim.wait_for_exit() == 7


@pytest.mark.parametrize("question", ["GPIO pin number: ", "Password policy name: "])
def test_a_question_about_passwords_is_not_a_password_prompt(start_anyhow, question):
    session = start_anyhow(child(f"read -e -p '{question}' x; echo got $x"))
    session.send_command("7")
    session.wait_for("got 7")


def test_a_shell_with_echo_off_is_not_at_a_password_prompt(start):
    sh = start(["sh"])
    sh.send_command("stty -echo")
    sh.wait_for("$ ")
    sh.send_command("echo $((6 * 7))")
    sh.wait_for("42")


def test_several_lines_reach_a_program_that_changes_modes_to_run_the_first(start):
    node = start([need("node")], env={"NODE_REPL_HISTORY": ""})
    node.send_command("Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 800)\n6 * 7")
    node.wait_for("42")
