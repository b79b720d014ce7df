"""PyInstaller finds these hooks by an entry point, so a frozen program needs no settings for repldrive."""

import os


def hook_folders() -> list[str]:
    return [os.path.dirname(__file__)]
