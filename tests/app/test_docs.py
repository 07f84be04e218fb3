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
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}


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


def test_links_lead_somewhere():
    broken = [
        (name, link)
        for name, page in PAGES.items()
        for link in re.findall(r"\]\((?!https?:|#)([^)#]+\.\w+)[)#]", page.read_text("utf-8"))
        if not (page.parent / link).exists()
    ]
    assert broken == []


def test_every_setting_is_documented_in_the_words_of_its_declaration():
    page = PAGES["api.md"].read_text("utf-8")
    for name, declared in DECLARATIONS.items():
        assert f"| `{name}` |" in page
        assert declared.help in page
