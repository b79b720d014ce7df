"""Drives a real Python REPL, and shows each call with what came of it. It sets up its own virtual environment."""

import re
import sys
import tempfile
import textwrap
import time

import bootstrap

MENU = r"""print("Delete everything?\n❯ 1. Yes\n  2. No"); print("You chose", input())"""


def show(call, result=None):
    print(f"\n{call}" + ("" if result is None else "\n" + textwrap.indent(str(result), "    │ ", lambda _: True)))


def main(home):
    import repldrive as rd

    py = rd.new("py", [sys.executable, "-q"], rows=12, cols=70, env={"HOME": home, "PYTHON_BASIC_REPL": "1"})
    py.wait_for_ready()
    show('py = rd.new("py", ["python3"]); py.wait_for_ready()', f"{py.info().phase}: {py.info().evidence}")

    began = time.monotonic()
    py.send_command("import time; time.sleep(1); print('DONE')")
    py.wait_for("DONE")
    waited = f"returned after {time.monotonic() - began:.2f} s: the echo of the command did not count"
    show("""py.send_command("import time; time.sleep(1); print('DONE')"); py.wait_for("DONE")""", waited)

    count = len(py.run("for n in range(5000): print(n)").output.splitlines())
    show('py.run("for n in range(5000): print(n)").output, on a screen of 12 rows', f"{count:,} lines")

    show('py.run("1 / 0").error', py.run("1 / 0").error)
    show("py.capture()", py.capture())

    with rd.new("sh", ["sh"], env={"HOME": home}) as sh:
        show('rd.new("sh", ["sh"]).run("echo oops; (exit 3)")', sh.run("echo oops; (exit 3)"))

    with rd.new("menu", [sys.executable, "-c", MENU]) as menu:
        try:
            menu.send_command("status?")
        except rd.BlockedError as error:
            show('menu.send_command("status?"), whose Enter would have chosen "Yes"', f"BlockedError: {error}")
        menu.choose("No")
        show('menu.choose("No")', menu.wait_for(re.compile("You chose .")).text)

    py.kill()
    show('py.kill(); rd.has("py")', rd.has("py"))


if __name__ == "__main__":
    bootstrap.enter("demo")
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
