"""The rows of the status line, as the formats that status-format begins with."""


def _part(meaning: str, styles: str, text: str) -> str:
    return f"#[range={meaning}]{styles}#[push-default]{text}#[pop-default]#[norange default]"


def _side(side: str) -> str:
    return _part(side, f"#[#{{E:status-{side}-style}}]", f"#{{T;=/#{{status-{side}-length}}:status-{side}}}")


def _window(*, is_current: bool) -> str:
    """Each style that applies goes on top of those before it."""
    reasons = {"": "window_id", "current-": "window_active", "last-": "window_last_flag"}
    reasons |= {"activity-": "#{||:#{window_activity_flag},#{window_silence_flag}}", "bell-": "window_bell_flag"}
    styles = "".join(
        f"#{{?{reason},#{{?#{{==:#{{{option}}},default}},,#[#{{E:{option}}}]}},}}"
        for kind, reason in reasons.items()
        for option in [f"window-status-{kind}style"]
    )
    text = _part("window|#I", styles, f"#{{T:window-status-{'current-' * is_current}format}}")
    return text + "#{?window_end_flag,,#{window-status-separator}}"


ROWS = (
    f"{_side('left')}#[align=#{{status-justify}}]#{{W:{_window(is_current=False)},{_window(is_current=True)}}}"
    f"#[align=right]{_side('right')}",
    "#[align=centre]#{P:#{?pane_active,#[reverse],}#P[#{pane_width}x#{pane_height}]#[default] }",
)
