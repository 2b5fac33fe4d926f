"""From a gesture to six repainted panels, beside the stock app: with race.py's pause, with none, and a selection."""

import statistics
import sys
from pathlib import Path

import race
from common import FITLENS, chromium, scratch, show

SIZES = [(45, 2), (1000, 5), (10_000, 10), (100_000, 10), (1_000_000, 10)]
PANELS = [f"#panel-{name}" for name in race.PANELS]
ROUNDS = 7
# As race.ARM, but it stops two frames after each panel has a circle on the selected row.
MARKED = """() => { window.elapsed = new Promise(resolve => addEventListener('pointerup', async event => {
  const frame = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
  while (document.querySelectorAll('#outline circle').length < 6) await new Promise(done => setTimeout(done, 2));
  await frame(); await frame();
  resolve(performance.now() - event.timeStamp);
}, {once: true, capture: true})); }"""


def at_once(page, exclude, arm=race.ARM):
    """Milliseconds from a click to the selection in all panels, or with X pressed straight after it, to the refit."""
    times = []
    for _ in range(ROUNDS):
        page.keyboard.press("Escape")
        page.wait_for_timeout(1200)
        rows = int(page.get_attribute("#app", "data-rows-used"))
        page.mouse.move(*page.evaluate(race.TOP_POINT, PANELS[1]))
        page.wait_for_timeout(200)
        page.evaluate(arm, [PANELS, "pointerup", rows - exclude])
        page.mouse.down()
        page.mouse.up()
        if exclude:
            page.keyboard.press("x")
        times.append(page.evaluate("window.elapsed"))
    return statistics.median(times)


def results():
    with scratch() as folder, chromium() as browser:
        for rows, predictors in SIZES:
            data = folder / "data.csv"
            formula = race.make_data(data, rows, predictors, seed=3)
            page = browser.new_page(viewport={"width": 1920, "height": 1080})
            with race.serving(
                [*FITLENS, "serve", str(data), "--formula", formula, "--no-browser", "--port"]
            ) as url:
                ours = [
                    race.time_exclusions(page, url, rows, ROUNDS),
                    at_once(page, True),
                    at_once(page, False, MARKED),
                    at_once(page, False),
                ]
            stock = None
            if rows <= 100_000:
                with race.serving(
                    [sys.executable, str(Path(__file__).with_name("stock_app.py")), str(data)]
                ) as url:
                    stock = race.time_exclusions(page, url, None, ROUNDS if rows < 100_000 else 3)
            page.close()
            cells = [f"{ms:.0f} ms" + (f" ({stock / ms:.1f}x)" if stock else "") for ms in ours]
            yield f"{rows:,} x {predictors}", f"{stock:.0f} ms" if stock else "not run", *cells


if __name__ == "__main__":
    show(
        "Gestures",
        results(),
        [
            "Rows x predictors",
            "Stock app",
            "Exclusion after a pause",
            "Click and X at once",
            "Selection shows",
            "Selection in Plotly",
        ],
    )
