"""What running the examples does not check: that links lead somewhere, and that the reference is whole."""

import re
from pathlib import Path

import pytest

import repldrive as rd
from repldrive.web.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


@pytest.mark.parametrize("kind", [rd.Profile, rd.DialogRule, rd.Result, rd.Info, rd.Dialog, Settings])
def test_each_field_is_named(kind):
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert [field for field in kind.__struct_fields__ if f"`{field}`" not in manual] == []
