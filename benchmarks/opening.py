"""From `fitlens serve` to six panels in a new browser, on the example and on a million-row CSV."""

import statistics
import time

import pandas as pd
import race
from common import FITLENS, chromium, duration, scratch, seconds, show, table

ROUNDS = 7


def to_panels(browser, *arguments):
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    with scratch():  # an empty store, so that the file is read each time
        start = time.perf_counter()
        with race.serving([*FITLENS, "serve", *arguments, "--no-browser", "--port"]) as url:
            page.goto(url)
            page.wait_for_selector("#app[data-rows-used]", state="attached")
            elapsed = time.perf_counter() - start
    page.close()
    return elapsed


if __name__ == "__main__":
    with scratch() as folder, chromium() as browser:
        file = folder / "data.csv"
        table(1_000_000).to_csv(file, index=False)
        rounds = [
            (
                to_panels(browser),
                to_panels(browser, str(file), "--formula", "y ~ ."),
                seconds(lambda: pd.read_csv(file), 1),
            )
            for _ in range(ROUNDS)
        ]
    example, large, pandas = map(statistics.median, zip(*rounds, strict=True))
    extra = f"{duration(large - example)} ({(large - example) / pandas:.1f}x pandas)"
    show(
        "Opening",
        [(duration(example), duration(large), duration(pandas), extra)],
        ["45 rows", "1,000,000 x 10 from CSV", "`pandas.read_csv`", "What the large file adds"],
    )
