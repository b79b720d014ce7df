import re

from tests.support import ROOT

_POSSESSIVE_GROUP = re.compile(r"(?<![\\(])\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_group_is_possessive_since_the_re_of_python_3_11_2_then_skips_text():
    """That is Debian 12's Python, and 3.11.5 mended it. An atomic group does the same, and `regex` is sound."""
    paths = ROOT.glob("repldrive/**/*.py")
    lines = [(path.name, line) for path in paths for line in path.read_text("utf-8").split("\n")]
    assert len(lines) > 1000
    assert [(name, line) for name, line in lines if _POSSESSIVE_GROUP.search(line) and "regex." not in line] == []
