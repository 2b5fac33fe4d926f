"""Makes the pictures in docs/images. Needs the `test` extra and Chromium."""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS.parent / "tests" / "browser"))
from driver import Dashboard, Server  # noqa: E402

with tempfile.TemporaryDirectory() as store, Server(store) as server, sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    app = Dashboard(browser.new_page(viewport={"width": 1440, "height": 900}), server.url)

    def picture(name):
        app.page.mouse.move(0, 0)
        app.quiet()
        app.page.screenshot(path=DOCS / "images" / f"{name}.png")

    app.quiet()
    app.press("Show the rows")
    app.page.wait_for_timeout(2600)  # until the panel's glow has faded
    picture("dashboard")
    app.page.keyboard.press("x")
    picture("diagnose")
    app.press("Undo")
    app.view("Sensitivity")
    picture("sensitivity")
    app.view("Lessons")
    app.press("Curvature and logs")
    for button in ("Explain", "Next", "Explain", "Next"):
        app.quiet()
        app.press(button)
    app.page.keyboard.press("p")
    picture("lesson")
