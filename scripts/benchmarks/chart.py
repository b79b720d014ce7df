"""One picture of the comparison: how many times as long each peer takes."""

import matplotlib
from matplotlib.figure import Figure

MARKS = {
    "tmux": ("o", "#1b7837"),
    "libtmux": ("s", "#7fbf7b"),
    "pexpect, pyte": ("^", "#b35806"),
    "tui-test": ("D", "#2166ac"),
    "bare PTY": ("x", "#555555"),
}


def draw(compared, path):
    figure = Figure(figsize=(8.5, 1.3 + 0.36 * len(compared)), layout="constrained")
    axes = figure.subplots()
    for peer, (marker, color) in MARKS.items():
        points = [(times[peer] / times["repldrive"], y) for y, times in enumerate(compared.values()) if peer in times]
        axes.scatter(*zip(*points, strict=True), marker=marker, color=color, label=peer, zorder=3)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_xlim(axes.get_xlim())
    axes.axvspan(axes.get_xlim()[0], 1, color="#f4e3e3")
    axes.axvline(1, color="black", linewidth=1)
    axes.set_yticks(range(len(compared)), compared)
    axes.invert_yaxis()
    axes.grid(color="#dddddd")
    axes.set_xlabel("The peer's time over repldrive's; shaded where it is faster")
    figure.legend(loc="outside upper center", ncols=len(MARKS), frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "0"}):
        figure.savefig(path, metadata={"Date": None})
