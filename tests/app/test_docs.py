"""The manual's examples run, its links lead somewhere, and it lists every setting."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from neuropad import cli
from neuropad.engine.settings.declarations import DECLARATIONS
from neuropad.resources import FOLDER

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])}


def examples(page):
    return re.findall(r"^```(python|console)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if examples(page)])
def test_examples_run(name, tmp_path, monkeypatch):
    shutil.copytree(FOLDER / "data", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    scope = {}
    for language, code in examples(PAGES[name]):
        if language == "python":
            exec(code, scope)
        for line in re.findall(r"^\$ (neuropad .*)", code, re.M):
            monkeypatch.setattr(sys, "argv", shlex.split(line, comments=True))
            cli.main()  # exits on any error


def links(page):
    """Each file that the page links to, with its anchor."""
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.S | re.M)
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose)
    return [((page.parent / (name or page.name)).resolve(), anchor) for name, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_links_lead_somewhere():
    broken = [
        (name, path.name, anchor)
        for name, page in PAGES.items()
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_every_page_and_picture_is_linked_to():
    linked = {path for page in PAGES.values() for path, _ in links(page)}
    assert set((ROOT / "docs").resolve().iterdir()) <= linked


def test_the_files_that_a_contributor_is_sent_to_exist():
    text = PAGES["CONTRIBUTING.md"].read_text("utf-8")
    paths = re.findall(r"`((?:engine|gui|resources|scripts|tests)/[\w/.]*)`", text)
    assert paths
    assert [each for each in paths if not (ROOT / each).exists()] == []


def test_every_setting_is_documented_in_the_words_of_its_declaration():
    page = PAGES["api.md"].read_text("utf-8")
    for name, declared in DECLARATIONS.items():
        assert f"| `{name}` |" in page
        assert declared.help in page
