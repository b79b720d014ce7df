"""For `python -i script.py`, which reads no start-up file. It runs repldrive's, and leaves no trace of itself."""

import contextlib
import os
import sys

_folder = os.path.dirname(__file__)
sys.path.remove(_folder)
_theirs = os.environ.pop("PYTHONPATH").partition(os.pathsep)[2]
if _theirs:
    os.environ["PYTHONPATH"] = _theirs

with contextlib.suppress(ImportError):
    __import__("readline")  # for the start-up file to change
with open(os.environ["PYTHONSTARTUP"], encoding="utf-8") as _file:
    exec(_file.read(), {"__repldrive_is_for_script": True})

# The installation may have a module of this name too. `site` expects the ImportError if it has not.
del sys.modules["sitecustomize"]
__import__("sitecustomize")
