import subprocess

import pytest

from tests.contract.where import WINPTY
from tests.support import python

pytestmark = [
    pytest.mark.long,
    pytest.mark.timeout(900),
    pytest.mark.skipif(WINPTY, reason="WinPTY paints only what is on its screen each time that it looks"),
]

LINE = "{} ❯é中文─ü한글→ß" + "❯中é" * 8
#: Megabytes by which a host may grow. docs/windows.md states it.
MOST_GROWTH = 20


def printing(lines):
    return python(f"for n in range(0, {lines}, 50): print(*map({LINE!r}.format, range(n, n + 50)), sep='\\n')")


def test_ten_megabytes_of_wide_text_arrive_whole(repldrive):
    expected = [LINE.format(n) for n in range(110_000)]
    assert len("".join(expected).encode()) > 10_000_000
    session = repldrive.new("s", printing(len(expected)), history=200_000)
    assert session.wait_for_exit(timeout=800) == 0
    lines = session.read().text.splitlines()
    assert (len(lines), [pair for pair in zip(lines, expected, strict=False) if pair[0] != pair[1]][:3]) == (
        110_000,
        [],
    )


def test_a_flood_that_nobody_reads_takes_little_memory():
    """In a host of its own, which has no freed memory to use again. For 5 s of it, the engine is held up as well."""
    source = f"""
        import psutil, time, repldrive as rd
        from repldrive.engine.io.pump import Pump
        rd.new("first", {printing(50)!r}).wait_for_exit()
        sizes, parse = [psutil.Process().memory_info().rss], Pump.receive

        def receive(*arguments, **options):
            sizes.append(psutil.Process().memory_info().rss)
            time.sleep(5 * (len(sizes) == 10))
            parse(*arguments, **options)

        Pump.receive = receive
        assert rd.new("s", {printing(300_000)!r}).wait_for_exit(timeout=800) == 0
        print((max(sizes) - sizes[0]) / 1e6)
    """
    growth = float(subprocess.check_output(python(source)))
    print(f"it grew by {growth:.1f} MB")
    assert 0 < growth < MOST_GROWTH
