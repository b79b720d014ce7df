"""Starts the real Claude Code again and again, in a new folder and with an unapproved key, and submits one prompt.

A trial passes if the mock model gets the prompt exactly once and unaltered, and the wait sees the answer.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import time

import bootstrap


@contextlib.contextmanager
def busy_cores(count):
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def main(arguments):
    sys.path.insert(0, str(bootstrap.ROOT))
    import repldrive as rd
    from tests.live.mock_model import MockModel
    from tests.live.prompts import PROMPTS, one_turn
    from tests.live.sandbox import Installation

    failures = 0
    with Installation(bootstrap.install_claude()) as claude, busy_cores(os.cpu_count() * arguments.busy):
        for launcher in arguments.launcher or claude.launchers:
            for name, prompt in PROMPTS.items():
                passed, began = 0, time.monotonic()
                for _ in range(arguments.trials):
                    with MockModel() as model:
                        try:
                            one_turn(claude.launchers[launcher], prompt, **claude.options(model))
                            passed += model.prompts == [prompt]
                        except rd.ReplDriveError as error:
                            print(error, file=sys.stderr)
                each = (time.monotonic() - began) / arguments.trials
                print(f"{launcher:8} {name:14} {passed}/{arguments.trials}  {each:.1f} s each", flush=True)
                failures += arguments.trials - passed
    return bool(failures)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--busy", action="store_true", help="keep every core busy meanwhile")
    parser.add_argument("--launcher", action="append", choices=["direct", "sh -c", "script"])
    parser.add_argument("--offline", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.offline:
        sys.exit(main(options))
    bootstrap.install_claude()
    os.execvp("unshare", bootstrap.offline([bootstrap.environment("test", "test"), *sys.argv, "--offline"]))
