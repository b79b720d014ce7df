"""The work that every peer can do, side by side."""

import contextlib
import itertools
import statistics
import sys
import time

from benchmarks import real_output, workloads

PYTHON = [sys.executable, "-q"]
FLOOD_BYTES = 20 * 10**6


def side_by_side(actions, rounds, repeat=1):
    """The median seconds of each. They take turns, so that a noisy moment costs all alike."""
    times, numbers = {name: [] for name in actions}, itertools.count()
    for _, (name, action), _ in itertools.product(range(rounds), actions.items(), range(repeat)):
        began = time.perf_counter()
        action(next(numbers))
        times[name].append(time.perf_counter() - began)
    return {name: statistics.median(taken) for name, taken in times.items()}


@contextlib.contextmanager
def _all_running(peers, argv, sign):
    with contextlib.ExitStack() as stack:
        for peer in peers:
            stack.enter_context(peer.session(argv))
            peer.until(sign)
        yield


def round_trip(bench):
    def numbered(turn):
        return lambda number: turn(f"{number} + 1000000", str(number + 1000000))

    turns = {peer.name: numbered(peer.turn) for peer in bench.peers}
    turns["spinning"] = numbered(next(peer for peer in bench.peers if peer.name == "tui-test").turn_by_spinning)
    with _all_running(bench.peers, PYTHON, ">>>"):
        times = side_by_side(turns, 20, repeat=30)
    bench.compare("A line to python3, and its answer", times)
    spinning = {"repldrive": times["repldrive"], "tui-test": times["spinning"]}
    bench.compare("The same, with tui-test's screen read in a tight loop", spinning)


def capture(bench):
    (bench.folder / "screen").write_text(workloads.full_screen(bench.seed))
    peers = [peer for peer in bench.peers if peer.capture]
    with _all_running(peers, ["bash", "-c", f"cat {bench.folder}/screen; sleep 600"], "END"):
        times = side_by_side({peer.name: lambda _, peer=peer: peer.capture() for peer in peers}, 10, repeat=30)
    bench.compare("Capture a full screen", times)


def start_and_kill(bench):
    def cycle(peer):
        with peer.session(["cat"]):
            pass

    times = side_by_side({peer.name: lambda _, peer=peer: cycle(peer) for peer in bench.peers}, 5, repeat=10)
    bench.compare("Start and kill a session", times)


def floods(bench):
    _drain(bench, bench.peers, "A flood of {}", workloads.floods(bench.seed))


def recordings(bench):
    peers = [peer for peer in bench.peers if "pyte" not in peer.name]  # stock pyte raises on what vim sends
    _drain(bench, peers, "A recording of {}", real_output.recordings(bench.folder))


def _drain(bench, peers, work, texts):
    peers = [peer for peer in peers if peer.drain]
    for name, text in texts.items():
        actions, sizes = {}, {}
        for index, peer in enumerate(peers):
            whole = text * max(int(FLOOD_BYTES * peer.share) // len(text.encode()), 1)
            part = whole[: whole.rfind("\x1b" if "\n" not in text else "\n", 0, int(FLOOD_BYTES * peer.share))]
            sizes[peer.name] = (path := bench.folder / f"flood{index}").write_bytes(part.encode())
            actions[peer.name] = lambda _, peer=peer, path=path: peer.drain(f"stty raw -echo; cat {path}")
        times = side_by_side(actions, 3)
        bench.compare(work.format(name), {peer: taken / sizes[peer] for peer, taken in times.items()}, is_rate=True)
