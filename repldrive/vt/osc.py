"""Operating system commands: titles, links, the folder, shell marks, colours and program status."""

from __future__ import annotations

import re
from urllib.parse import unquote

from repldrive.vt import palette
from repldrive.vt.screen import Screen
from repldrive.vt.status import parse_report
from repldrive.vt.style import restyle

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_FOLDER_URL = re.compile(r"(file|kitty-shell-cwd)://[^/]*(/.*)")
_DYNAMIC_COLORS = {10: palette.FOREGROUND, 11: palette.BACKGROUND, 12: palette.FOREGROUND}


def handle(screen: Screen, body: str, terminator: str) -> None:
    command, _, text = _CONTROLS.sub("", body).partition(";")

    def reply(answer: str) -> None:
        screen.write_process_input(f"\x1b]{answer}{terminator}")

    match command:
        case "0" | "2":
            screen.set_title(text)
        case "4":
            fields = text.split(";")
            for index, value in zip(fields[::2], fields[1::2], strict=False):
                if value == "?" and re.fullmatch("[0-9]{1,3}", index) and int(index) < 256:
                    reply(f"4;{index};{_x_color(palette.indexed(int(index)))}")
        case "7":
            if url := _FOLDER_URL.fullmatch(text):
                screen.directory = unquote(url[2]) if url[1] == "file" else url[2]
        case "8":
            screen.cursor.pen = restyle(screen.cursor.pen, link=text.partition(";")[2] or None)
        case "10" | "11" | "12":
            for code, value in zip(range(int(command), 13), text.split(";"), strict=False):
                if value == "?":
                    reply(f"{code};{_x_color(_DYNAMIC_COLORS[code])}")
        case "133":
            if text.partition(";")[0] == "A" and screen.report and screen.report.state in ("working", "blocked"):
                screen.report = None
            screen.on_shell_mark(text)
        case "7501" if text == "?":
            if not screen.is_pane:  # Claude Code would take its state out of its title, where tmux's users look for it
                reply("7501;?")
        case "7501":
            if report := parse_report(text, screen.version):
                screen.report = None if report.state == "clear" else report


def _x_color(rgb: palette.RGB) -> str:
    return "rgb:" + "/".join(f"{channel:02x}" * 2 for channel in rgb)
