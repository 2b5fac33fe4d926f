"""Run by `make test-wheel`, which installs the wheel into an empty environment and names it in FITLENS_INSTALLED."""

import os
import subprocess
from pathlib import Path

import pytest
from driver import Server
from playwright.sync_api import expect

SCRIPTS = Path(os.environ.get("FITLENS_INSTALLED", ""), "bin")
pytestmark = pytest.mark.skipif(
    "FITLENS_INSTALLED" not in os.environ, reason="run `make test-wheel` for these"
)


def test_the_wheel_adds_one_import_name():
    code = "import importlib.metadata as m; print(*{f.parts[0] for f in m.files('fitlens')})"
    tops = subprocess.check_output([SCRIPTS / "python", "-I", "-c", code], text=True).split()
    assert [name for name in tops if name != ".." and not name.endswith(".dist-info")] == ["fitlens"]


def test_it_opens_whole_from_a_folder_with_its_own_app_and_components(visit, tmp_path, monkeypatch):
    for name in ("app.py", "components.py", "callbacks.py"):
        (tmp_path / name).write_text("raise SystemExit('the wrong file was imported')")
    monkeypatch.chdir(tmp_path)
    server = Server(tmp_path / "store")
    server.command[:3] = [SCRIPTS / "fitlens"]
    with server:
        app = visit(server.url)
        expect(app.page.locator(".six")).to_have_css("display", "grid")
        app.exclude(6)
        app.press("Export")
        assert b"minister" in app.download(app.page.get_by_role("menuitem", name="Report").click).read_bytes()
        app.view("Lessons")
        app.press("Collinearity")
        app.shows(16)


def test_app_py_needs_only_the_requirements(visit, tmp_path):
    """This one comes last, as it takes fitlens out of the environment."""
    subprocess.run([SCRIPTS / "pip", "uninstall", "--quiet", "--yes", "fitlens"], check=True)
    server = Server(tmp_path)
    server.command[:4] = [SCRIPTS / "python", Path(__file__).parents[2] / "app.py"]
    with server:
        visit(server.url).exclude(6)
