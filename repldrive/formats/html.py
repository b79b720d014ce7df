"""A snapshot as a page that needs nothing else. Its text can be selected and copied."""

from __future__ import annotations

from repldrive.formats import glyphs, picture
from repldrive.formats.picture import Stretch, escape
from repldrive.formats.snapshot import Snapshot

ROW_HEIGHT = 18

_PAGE = """<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<title>{title}</title>
<style>
.screen {{ width: {cols}ch; margin: 0; padding: 14px 16px; border-radius: 8px; color: {color}; background: {background};
  font: 14px/{height}px {fonts}; font-variant-ligatures: none; unicode-bidi: bidi-override; }}
.screen span, .screen i {{ display: inline-block; height: {height}px; vertical-align: top; }}
.screen i {{ width: 1ch; font-style: inherit; text-align: center; text-decoration: inherit; }}
.screen i.wide {{ width: 2ch; }}
.screen a {{ color: inherit; }}
{shapes}</style>
</head>
<body>
<pre class="screen">
{rows}</pre>
</body>
</html>
"""


def render(snapshot: Snapshot) -> str:
    color, background = picture.page_colors(snapshot)
    shaped: set[str] = set()
    rows = [
        "".join(_stretch(stretch, color, shaped) for stretch in picture.stretches(snapshot, y)) + "\n"
        for y in range(snapshot.rows)
    ]
    return _PAGE.format(
        title=escape(snapshot.title or "Terminal"),
        cols=snapshot.cols,
        height=ROW_HEIGHT,
        color=color,
        background=background,
        fonts=picture.FONTS,
        shapes="".join(map(_shape_rule, sorted(shaped))),
        rows="".join(rows),
    )


def _stretch(stretch: Stretch, default_color: str, shaped: set[str]) -> str:
    markup = ""
    for _, text, width in picture.pieces(stretch.cells):
        if text.isascii():
            markup += escape(text)
        elif glyphs.shape(text):
            shaped.add(text)
            markup += f'<i class="u{ord(text):x}">{text}</i>'
        else:
            markup += ('<i class="wide">' if width == 2 else "<i>") + escape(text) + "</i>"
    if stretch.link:
        markup = f'<a href="{escape(stretch.link)}" rel="noreferrer">{markup}</a>'
    css = f"color:{stretch.color};" * (stretch.color != default_color) + stretch.css
    css += f"background:{stretch.background};" if stretch.background else ""
    return f'<span style="{css}">{markup}</span>' if css else markup


def _shape_rule(char: str) -> str:
    # A box that reaches the right edge is made to overrun it, or rounding would leave gaps between cells.
    layers = (
        f"linear-gradient(currentcolor 0 0) no-repeat {left:.3f}ch {top * ROW_HEIGHT:.0f}px"
        f" / {2 if right == 1 else right - left:.3f}ch {(bottom - top) * ROW_HEIGHT:.0f}px"
        for left, top, right, bottom in glyphs.shape(char)
    )
    return f".screen .u{ord(char):x} {{ -webkit-text-fill-color: transparent; background: {', '.join(layers)}; }}\n"
