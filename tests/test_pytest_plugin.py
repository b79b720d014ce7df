import psutil
import pytest


@pytest.fixture
def run(pytester):
    def run(source, *arguments):
        pytester.makepyfile(test_app=source)
        # No summary: where CI is set, it repeats each error in full.
        return pytester.runpytest_subprocess("-p", "no:hypothesispytest", "-p", "no:xdist", "-rN", *arguments)

    return run


def test_snapshots_are_stored_on_request_and_then_compared(run, pytester):
    source = """
        import pytest

        @pytest.mark.parametrize("n", ["a/b", "a:b"])
        def test_it(repldrive, n):
            session = repldrive.new("s", ["printf", r"{} " + n], rows=2, cols=20)
            session.wait_for_exit()
            repldrive.assert_snapshot("s")
            repldrive.assert_snapshot(session, "styled", format="json")
    """
    missing = run(source.format("cat"))
    missing.assert_outcomes(failed=2)
    missing.stdout.fnmatch_lines(["*there is no snapshot*", "*--repldrive-update*"])
    run(source.format("cat"), "--repldrive-update").assert_outcomes(passed=2)
    assert len(list(pytester.path.glob("snapshots/test_app/*"))) == 4
    run(source.format("cat")).assert_outcomes(passed=2)
    run(source.format("cut")).stdout.re_match_lines([r".*- cat a/b", r".*\+ cut a/b", r"E +\^$"], consecutive=True)
    run(source.format(r"\033[1mcat\033[m")).stdout.fnmatch_lines(["*+ (0,0)..(0,2) bold"])


def test_a_failure_shows_every_screen_and_nothing_is_left_running(run, pytester):
    result = run("""
        def test_it(repldrive):
            running = repldrive.new("running", "sh -c 'echo one | tr a-z A-Z; sleep 80'")
            running.wait_for("ONE")
            with open("pid", "w") as file:
                print(running.pid, file=file)
            with repldrive.new("killed", "sh -c 'echo two | tr a-z A-Z; sleep 80'") as killed:
                killed.wait_for("TWO")
                assert False
    """)
    result.stdout.fnmatch_lines(["*screen of 'running'*", "ONE", "*screen of 'killed' (exit code *)*", "TWO"])
    assert not psutil.pid_exists(int((pytester.path / "pid").read_text()))


def test_a_screen_that_the_error_shows_is_not_repeated_and_another_has_its_exit_code(run):
    result = run("""
        def test_it(repldrive):
            repldrive.new("crashed", "sh -c 'exit 3'").wait_for_exit()
            repldrive.new("awaited", "sh -c 'echo one | tr a-z A-Z'").wait_for("two")
    """)
    result.stdout.fnmatch_lines(["E*screen of 'awaited'*", "E*ONE", "*screen of 'crashed' (exit code 3)*"])
    result.stdout.no_fnmatch_line("ONE")


def test_a_run_that_does_not_use_it_loads_none_of_the_library(run):
    run("""
        import sys

        def test_it():
            assert {name for name in sys.modules if "repldrive" in name} == {"repldrive", "repldrive.pytest_plugin"}
    """).assert_outcomes(passed=1)


def test_a_name_cannot_be_used_twice(run):
    source = """
        from repldrive import Terminal

        def test_it(repldrive):
            for _ in range(2):
                repldrive.assert_snapshot(Terminal(), "名" * 99)
    """
    run(source, "--repldrive-update").stdout.fnmatch_lines(["E *already used the snapshot*"])
