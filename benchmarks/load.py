"""A class on one server: each student has a table of their own, and excludes a point every two seconds.

    python benchmarks/load.py                                   60 students on 2 workers
    python benchmarks/load.py --students 2 --heavy 1000000      beside one person with a million rows

It starts the server itself, on loopback with an empty store, and sends what a browser sends. Selections and
coefficients are checked against NumPy, and findings against the library. Any error gives exit status 1.
"""

import argparse
import html
import http.client
import io
import itertools
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import contextmanager
from urllib.parse import urlsplit

import numpy as np
import orjson
import pandas as pd
import psutil
from pyarrow import Table, csv
from threadpoolctl import threadpool_limits

import fitlens
from fitlens.words import number

ROWS, PERIOD, PATIENCE = 1000, 2.0, 60
PANELS = ["fitted", "qq", "influence", "index", "av", "ccpr"]
SECTIONS = [
    "source", "summary", "tools", "diagnose", "problem", "legend", "coefficients", "selected", "excluded",
    "left_out", "lesson", "generator",
]  # fmt: skip


def table(seed, rows, predictors):
    """Its own coefficients, and a spread that grows, so that there is a finding with its own numbers."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, predictors))
    y = 10 + x @ random.uniform(-5, 5, predictors) + random.normal(size=rows) * np.exp(0.3 * x[:, 0])
    data = pd.DataFrame(x, range(1, rows + 1), [f"x{j + 1}" for j in range(predictors)])
    return data.assign(y=y).round(4)


def solved(data):
    """The coefficients as the screen writes them, and the row with the largest residual and where it is."""
    x, y = np.column_stack([np.ones(len(data)), data.drop(columns="y")]), data["y"].to_numpy()
    q, r = np.linalg.qr(x)
    residual, free = y - q @ (q.T @ y), 1 - (q**2).sum(axis=1)
    variance = (residual @ residual - residual**2 / free) / (len(y) - x.shape[1] - 1)
    studentized = residual / np.sqrt(variance * free)
    k = np.abs(studentized).argmax()
    estimates = [number(estimate) for estimate in np.linalg.solve(r, q.T @ y)]
    return estimates, int(data.index[k]), [float(y[k] - residual[k]), float(studentized[k])]


def column(reply, fit):
    return re.findall(rf'<td class="{fit}"[^>]*><b>(.*?)</b>', reply["sections"]["coefficients"])


class Tab:
    """One person's browser."""

    def __init__(self, port, data):
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        self.data, self.file = data, io.BytesIO()
        csv.write_csv(Table.from_pandas(data, preserve_index=False), self.file)
        self.headers = {"Cookie": f"fitlens-owner={os.urandom(16).hex()}"}
        self.formula = "y ~ " + " + ".join(data.columns[:-1])
        self.panels = {name: {"kind": name, "width": 286, "height": 322} for name in PANELS}
        self.excluded, self.spans, self.errors, self.findings = [], [], [], []

    def post(self, kind, path, body):
        start = time.perf_counter()
        self.connection.request("POST", f"/api/{path}", body, self.headers)
        response = self.connection.getresponse()
        content = response.read()
        self.spans.append((kind, start, time.perf_counter()))
        if response.status != 200:
            raise ValueError(f"{kind}: status {response.status}, {content[:200]}")
        return orjson.loads(content.splitlines()[-1])

    def ask(self, kind, path, **message):
        excluded = [{"rows": [row], "reason": ""} for row in self.excluded]
        analysis = {"source": self.source, "formula": self.formula, "excluded": excluded}
        return self.post(kind, path, orjson.dumps({"analysis": analysis, **message}))

    def check(self, what, got, expected):
        if got != expected:
            self.errors.append(f"{what}: got {got}, expected {expected}")

    def upload(self):
        self.source = self.post("upload", "upload?name=data.csv", self.file.getvalue())["source"]

    def picture(self):
        return {"options": {"view": "diagnose"}, "panels": self.panels}

    def draw(self):
        reply = self.ask("refit", "draw", **self.picture(), sections=SECTIONS)
        self.check("rows used", reply["rowsUsed"], len(self.data) - len(self.excluded))
        self.check("panels", [name for name, panel in reply["panels"].items() if "figure" in panel], PANELS)
        for name, panel in reply["panels"].items():
            self.panels[name]["axes"] = panel.get("axes")
        return reply

    def exclude(self, row, spot, before, after):
        click = {"panel": "fitted", "outline": [spot], "add": False}
        reply = self.ask("select", "select", **self.picture(), gesture=click, sections=["selected"])
        self.check("selection", (reply["selection"], list(reply["marks"])), ([row], PANELS))
        reply = self.ask(
            "preview", "draw", selection=[row], options={"preview": ""}, sections=["coefficients"]
        )
        self.check("preview", (column(reply, "now"), column(reply, "preview")), (before, after))
        self.excluded.append(row)
        self.check("coefficients", column(self.draw(), "now"), after)

    def await_findings(self, until):
        """A browser hangs up on them at the next gesture."""
        self.connection.sock.settimeout(max(until - time.perf_counter(), 0.001))
        try:
            self.findings.append((list(self.excluded), self.ask("findings", "section/findings")))
            self.connection.sock.settimeout(PATIENCE)
        except TimeoutError:
            self.connection.close()

    def check_findings(self):
        whole = fitlens.fit(self.data, self.formula)
        for excluded, reply in self.findings:
            shown = [html.unescape(text) for text in re.findall("</summary><p>(.*?)</p>", reply)]
            self.check(
                "findings", shown, [found.evidence for found in fitlens.findings(whole.without(excluded))]
            )

    @contextmanager
    def recording_errors(self):
        try:
            yield
        except Exception as error:
            self.errors.append(repr(error))


def plan(data, steps):
    """Worked out beforehand, to leave the processor to the server."""
    (before, row, spot), planned = solved(data), []
    for _ in range(steps):
        data = data.drop(row)
        following = solved(data)
        planned.append((row, spot, before, following[0]))
        before, row, spot = following
    return planned


def study(tab, planned, start, end, delays):
    tab.connection.close()  # the server may have dropped it while the others got ready
    with tab.recording_errors():
        for k, step in enumerate(planned):
            time.sleep(max(start + k * PERIOD - time.perf_counter(), 0))
            if time.perf_counter() > end + PERIOD:
                break
            delays.append(time.perf_counter() - start - k * PERIOD)
            tab.exclude(*step)
            tab.await_findings(start + (k + 1) * PERIOD)


def labour(tab, end):
    """The heaviest things that one person can ask for, without a pause."""
    with tab.recording_errors():
        tab.upload()
        for row in itertools.takewhile(lambda _: time.perf_counter() < end, itertools.count(1)):
            tab.draw()
            tab.ask("findings", "section/findings")
            tab.ask("overturn", "section/overturn")
            tab.excluded.append(row)


@contextmanager
def serving(workers):
    with tempfile.TemporaryDirectory() as store:
        settings = {name: value for name, value in os.environ.items() if not name.startswith("FITLENS_")}
        settings |= {"FITLENS_STORE": store, "FITLENS_WORKERS": str(workers)}
        command = [sys.executable, "-m", "fitlens", "serve", "--no-browser", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=settings) as server:
            try:
                port = urlsplit(server.stdout.readline().split()[3]).port
                parent = psutil.Process(server.pid)
                yield port, [parent, *parent.children(recursive=True)]
            finally:
                server.terminate()


def cpu(processes):
    return np.array([sum(process.cpu_times()[:2]) for process in processes])


def latencies(title, spans):
    times = defaultdict(list)
    for kind, start, end in spans:
        times[kind].append(1000 * (end - start))
    print(f"\n{title:<34}{'count':>7}{'median':>8}{'95th':>8}{'worst':>8}  (ms)")
    for kind, each in times.items():
        print(
            f"  {kind:<32}{len(each):>7}" + "".join(f"{t:>8.0f}" for t in np.percentile(each, [50, 95, 100]))
        )


def run(options, port, processes):
    steps = int(options.seconds / PERIOD)
    students = [Tab(port, table(seed, ROWS, 5)) for seed in range(options.students)]
    heavy = [Tab(port, table(len(students), options.heavy, 10))] if options.heavy else []
    plans, delays, memory = [plan(tab.data, steps) for tab in students], [], []
    for tab in students:
        tab.upload()
        tab.draw()
        tab.ask("findings", "section/findings")
        tab.spans.clear()

    used, own, start = cpu(processes), time.process_time(), time.perf_counter()
    end = start + options.seconds
    jobs = [
        (study, (tab, planned, start + PERIOD * k / len(students), end, delays))
        for k, (tab, planned) in enumerate(zip(students, plans, strict=True))
    ] + [(labour, (tab, end)) for tab in heavy]
    threads = [threading.Thread(target=job, args=arguments, daemon=True) for job, arguments in jobs]
    for thread in threads:
        thread.start()
    for moment in np.linspace(start, end, 11):
        time.sleep(max(moment - time.perf_counter(), 0))
        memory.append(sum(process.memory_info().rss for process in processes) >> 20)
    for thread in threads:
        thread.join()
    used, own = cpu(processes) - used, time.process_time() - own

    spans = [span for tab in students for span in tab.spans]
    latencies("Students", spans)
    for tab in heavy:
        latencies(f"The person with {options.heavy:,} rows", tab.spans)
        beside = [
            (job, a, b) for job, begun, done in tab.spans for _, a, b in spans if a < done and b > begun
        ]
        latencies("Students, during that person's", beside)
    thirds = np.array_split(
        [1000 * (b - a) for kind, a, b in sorted(spans, key=lambda s: s[1]) if kind == "refit"], 3
    )
    print(
        "95th percentile of a refit, in each third of the run:",
        *(f"{np.percentile(t, 95):.0f}" for t in thirds),
    )
    late = sum(delay > PERIOD / 10 for delay in delays)
    print(f"\nExclusions: {len(delays)} of the {steps * len(students)} due; {late} began late")
    print(f"Findings that arrived before the next gesture: {sum(len(tab.findings) for tab in students)}")
    if not heavy:
        print(f"CPU per exclusion: server {1000 * used.sum() / len(delays):.1f} ms", end=", ")
        print(f"this script {1000 * own / len(delays):.1f} ms")
    print("CPU by process (s):", *(f"{seconds:.1f}" for seconds in used))
    print(f"Memory every {options.seconds / 10:g} s (MB):", *memory)
    return students, heavy


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    bounds = {
        "students": (1, 60, 200),
        "workers": (1, 2, 16),
        "seconds": (2, 60, 600),
        "heavy": (0, 0, 2_000_000),
    }
    for name, (least, usual, most) in bounds.items():
        parser.add_argument(
            f"--{name}", type=int, default=usual, help=f"{least} to {most:,} (default {usual})"
        )
    options = parser.parse_args()
    for name, (least, _, most) in bounds.items():
        if not least <= getattr(options, name) <= most:
            parser.error(f"--{name} must be from {least} to {most:,}")
    threadpool_limits(1)
    with serving(options.workers) as server:
        students, heavy = run(options, *server)
    for tab in students:
        tab.check_findings()
    errors = [error for tab in students + heavy for error in tab.errors]
    print(f"Errors, wrong answers included: {len(errors)}", *errors[:10], sep="\n  ")
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()
