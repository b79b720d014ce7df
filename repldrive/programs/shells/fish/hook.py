"""fish sources the script through `-C`, after its own configuration."""

from __future__ import annotations

from repldrive.programs import greeting
from repldrive.programs.hook import Hook, Invocation, all_match, without_option
from repldrive.protocol.requests import Launch


class Fish(Hook):
    is_for_nested_shells = True
    runs_after_rc_files = True
    takes_pastes = True
    asks_as_it_prompts = True
    options_with_value = r"-[CdDfop]|--(?:init-command|features|debug|debug-output|profile|profile-startup)"
    syntax = greeting.FISH
    typed_files = ("hook.fish",)

    def start(self, arguments: list[str], launch: Launch) -> Invocation | None:
        flags = without_option("-C|--init-command", arguments)
        if not all_match(r"-[ilNP]+|--(?:login|interactive|no-config|private|init-command=(?s:.*))", flags):
            return None
        return Invocation(
            ["-C", "source $REPLDRIVE_HOOK", *arguments], {"REPLDRIVE_HOOK": str(self.folder / "hook.fish")}
        )
