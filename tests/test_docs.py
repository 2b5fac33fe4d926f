"""The docs' examples run, and their links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from fitlens.cli import main
from fitlens.teaching.lesson import load, staged

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
pytestmark = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def test_examples_run(page, tmp_path, monkeypatch, examples):
    shutil.copytree(examples, tmp_path / "fitlens" / "data" / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("webbrowser.open", lambda url: None)
    monkeypatch.setattr("fitlens.plots.plot.PANELS", {})  # an example may add one
    names = {}
    for code in blocks(page, "python"):
        exec(compile(code, page.name, "exec"), names)
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith(("fitlens fit", "fitlens report")):
            main(shlex.split(line, comments=True)[1:])
    for text in blocks(page, "toml"):
        (path := tmp_path / "lesson.toml").write_text(text, "utf-8")
        assert staged(path, load(path), 0, True)[0].formula


def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
