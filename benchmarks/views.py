"""Each view in the browser at four sizes, and memory over 500 exclusions. Linux only, for the server's memory."""

import subprocess
import time
from pathlib import Path

import race
from common import FITLENS, SHAPES, chromium, duration, scratch, show, table

PARTS = {
    "Predictors": [None],
    "Data": ["Rows", "Variables", "Pairs", "Fitted curve", "3-D"],
    "Model": [
        "Coefficients",
        "ANOVA",
        "Checks",
        "Compare",
        "Add a predictor",
        "Select",
        "Transform",
        "Robust",
        "Predict",
    ],
    "Sensitivity": ["Overturn", "Masking"],
    "Lessons": ["Lineup"],
}
EXPORTS = ["Report", "CSV", "Python script", "Save the analysis"]
DRAWN = """() => document.querySelector('#app[data-rows-used]:not(.busy)')
  && !document.querySelector('.view:not([hidden]) :is(.stale, .stack:empty, progress)')
  && (!document.querySelector('#grid-box').checkVisibility()
    || document.querySelector('.ag-cell[col-id=row]')?.textContent)"""
SERVE = [*FITLENS, "serve", "--no-browser", "--port"]


def until_drawn(page, gesture, also="body"):
    start = time.perf_counter()
    gesture()
    page.wait_for_selector(also, state="attached")
    page.wait_for_function(DRAWN)
    return duration(time.perf_counter() - start)


def download(page, title):
    page.get_by_role("button", name="Export").click()
    page.get_by_role("menuitem", name=title).hover()
    start = time.perf_counter()
    with page.expect_download() as waiting:
        page.get_by_role("menuitem", name=title).click()
    waiting.value.path()
    return duration(time.perf_counter() - start)


def tour(browser, file, rows):
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(180_000)
    with race.serving(SERVE) as url:
        times = {"First paint": until_drawn(page, lambda: page.goto(url), "#app[data-rows-used]")}
        page.wait_for_selector(".finding")
        times["Upload to six panels"] = until_drawn(
            page, lambda: page.set_input_files("#file", file), f"#app[data-rows-used='{rows}']"
        )
        page.fill("#formula", "y ~ . - x8")
        times["Changing the predictors"] = until_drawn(page, lambda: page.keyboard.press("Enter"))
        times["Findings, after that"] = until_drawn(
            page, lambda: page.wait_for_timeout(1), ".findings > div:not(.stale)"
        )
        for view, parts in PARTS.items():
            for k, part in enumerate(parts):
                tab = page.get_by_role("radio", name=part, exact=True)
                steps = [page.get_by_role("tab", name=view).click] * (k == 0) + [tab.check] * bool(part)
                times[f"{view}: {part}" if part else view] = until_drawn(
                    page, lambda: [step() for step in steps]
                )
        for title in EXPORTS:
            times[f"Export: {title}"] = download(page, title)
    page.close()
    return times


def memory(browser, folder):
    """Megabytes after each hundred exclusions, from 10,000 rows."""
    table(10_000).to_csv(folder / "data.csv", index=False)
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    session = page.context.new_cdp_session(page)
    with race.serving([*FITLENS, "serve", str(folder / "data.csv"), "--no-browser", "--port"]) as url:
        page.goto(url)
        server = subprocess.check_output(["pgrep", "-f", f"{folder}/data.csv"], text=True).split()[0]
        for done in range(501):
            page.wait_for_selector(f"#app[data-rows-used='{10_000 - done}']", state="attached")
            if done % 100 == 0:
                page.wait_for_timeout(1000)
                session.send("HeapProfiler.collectGarbage")
                pages = int(Path(f"/proc/{server}/statm").read_text().split()[1])
                heap, nodes = (
                    session.send("Runtime.getHeapUsage")["usedSize"],
                    session.send("Memory.getDOMCounters")["nodes"],
                )
                yield done, f"{pages * 4096 / 1e6:.0f} MB", f"{heap / 1e6:.1f} MB", f"{nodes:,}"
            page.mouse.click(*page.evaluate(race.TOP_POINT, "#panel-fitted"))
            page.keyboard.press("x")


if __name__ == "__main__":
    with scratch() as folder, chromium() as browser:
        tours = []
        for rows, levels in SHAPES.values():
            table(rows, levels).to_csv(folder / "upload.csv", index=False)
            tours.append(tour(browser, folder / "upload.csv", rows))
        show("Views", ((name, *(times[name] for times in tours)) for name in tours[0]), ["Step", *SHAPES])
        show("Memory", memory(browser, folder), ["Exclusions", "Server", "Browser's heap", "DOM nodes"])
