"""Scripts of random commands, each followed by all that it may have changed."""

import shlex

STEPS = 80

PRESETS = "even-horizontal even-vertical main-horizontal main-vertical tiled".split()
PLACES = "top bottom left right top-left top-right bottom-left bottom-right up-of down-of left-of right-of".split()
GEOMETRY = (
    "#I.#P #D #{pane_width}x#{pane_height}+#{pane_left}+#{pane_top} #{pane_right},#{pane_bottom} "
    "#{pane_at_left}#{pane_at_right}#{pane_at_top}#{pane_at_bottom} #{pane_active}#{pane_last} #F #{pane-border-status}"
)


def on_layouts(random):
    pick = random.choice

    def flags(letters):
        return " ".join(f"-{letter}" for letter in letters if random.random() < 0.3)

    def pane():
        return pick([":.", ":.+", ":.-", f":.{random.randrange(4)}", f"':.{{{pick(PLACES)}}}'"])

    def length():
        return pick([random.randrange(3, 50), f"{random.randrange(10, 90)}%"])

    def split():
        return (
            f"{pick(['-h', '-v'])} {flags('bf')} {pick(['', '', f'-l {length()}', f'-p {random.randrange(10, 90)}'])}"
        )

    steps = [
        *[lambda: f"split-window {split()} {pick(['', '-d', '-Z'])} -t {pane()} cat"] * 5,
        *[lambda: f"kill-pane -t {pane()}"] * 2,
        lambda: f"resize-pane -t {pane()} -{pick('LRUD')} {random.randrange(1, 20)}",
        lambda: f"resize-pane -t {pane()} -{pick('xy')} {length()}",
        lambda: f"resize-pane -Z -t {pane()}",
        lambda: f"resize-window -x {random.randrange(60, 200)} -y {random.randrange(30, 70)}",
        lambda: f"select-layout {pick([*PRESETS, '-E', '-E', '-n', '-p', '-o'])}",
        lambda: "select-layout \"$(tmux display -p -t :- '#{window_layout}')\"",
        lambda: f"select-pane {flags('Z')} {pick(['-L', '-R', '-U', '-D', '-l', f'-t {pane()}'])}",
        lambda: f"swap-pane {flags('dZ')} {pick(['-U', '-D', f'-s {pane()}', '-s :+.0'])} -t {pane()}",
        lambda: f"join-pane {split()} {flags('d')} -s {pick([':+.0', ':-.0', pane()])} -t {pane()}",
        lambda: f"break-pane {flags('d')} -s {pane()}",
        lambda: f"set -w pane-border-status {pick(['off', 'top', 'bottom'])}",
        lambda: f"rotate-window {flags('DZ')}",
        lambda: pick(["next-window", f"set -w {pick(['main', 'other'])}-pane-{pick(['width', 'height'])} {length()}"]),
    ]
    yield f"tmux new -d -x {random.randrange(100, 200)} -y {random.randrange(40, 70)} cat \\; neww -d cat"
    for _ in range(STEPS):
        step = pick(steps)()
        if "-of" in step or "border" in step:  # in a zoomed window tmux does these with the wrong geometry
            yield "tmux if -F '#{window_zoomed_flag}' 'resize-pane -Z'"
        yield f"t {step}"
        yield f"state=$(tmux lsp -aF '{GEOMETRY}' \\; lsw -F '#{{window_layout}} #{{window_visible_layout}}')"
        # A title can leave a pane of tmux's with no rows at all. Ours keeps one.
        yield r"""grep -qE 'x[01]\+.* (top|bottom)$' <<<"$state" && return; echo "$state" """
        yield "tmux has -t :1 2>/dev/null || tmux neww -d -t :1 cat"  # or the last pane might be killed


WORDS = "alpha beta Gamma x y1 foo-bar a.b.c (one two) [3] {in {side}} /usr/bin".split()
MOTIONS = """
cursor-left cursor-right cursor-up cursor-down scroll-up scroll-down page-up page-down halfpage-up halfpage-down
next-word next-word-end previous-word next-space next-space-end previous-space next-paragraph previous-paragraph
start-of-line end-of-line back-to-indentation top-line middle-line bottom-line history-top history-bottom
""".split()
PLACE_IN_COPY = "#{pane_in_mode} #{scroll_position} #{copy_cursor_x},#{copy_cursor_y} [#{=30:copy_cursor_line}]"


def in_copy_mode(random):
    pick = random.choice
    lines = [" " * pick([0, 0, 2]) + " ".join(random.choices(WORDS, k=pick([0, 1, 3, 5, 12]))) for _ in range(30)]

    def motion():
        return pick(
            [
                *[f"-N {pick([1, 1, 2, 5])} {pick(MOTIONS)}"] * 8,
                f"search-{pick(['forward', 'backward'])} {pick(['beta', 'Gamma', 'gamma', 'foo.bar', 'usr'])}",
                pick(["search-again", "search-reverse", f"goto-line {random.randrange(30)}"]),
                f"jump-{pick(['', 'to-'])}{pick(['forward', 'backward'])} {pick('abo')}",
            ]
        )

    def send(step):
        return f"tmux send -X {step} \\; display -p -- {shlex.quote(f'{step}: {PLACE_IN_COPY}')}"

    yield f"printf '%s\\n' {shlex.join(lines)} >text"
    yield f"tmux new -d -x 40 -y 10 'cat text; printf end; cat' \\; set mode-keys {pick(['vi', 'emacs'])}"
    yield "eventually shows : '^end'; tmux copy-mode -H"
    for _ in range(STEPS // 4):
        yield from (send(motion()) for _ in range(2))
        yield send(pick(["begin-selection", "begin-selection", "select-line"]))
        yield from (send(motion()) for _ in range(2))
        yield "t send -X copy-selection \\; show-buffer \\; delete-buffer"
