"""A real server, and a page driven with real mouse and keyboard events."""

import os
import socket
import subprocess
import sys

from playwright.sync_api import expect

SIX = ["fitted", "qq", "influence", "index", "av", "ccpr"]
PLOT = "name => document.querySelector(`#panel-${name} .js-plotly-plot`)"
PIXEL = f"""([name, x, y]) => {{
  const plot = ({PLOT})(name), {{xaxis, yaxis}} = plot._fullLayout, box = plot.getBoundingClientRect();
  return [box.x + xaxis._offset + xaxis.l2p(x), box.y + yaxis._offset + yaxis.l2p(y)];
}}"""


class Server:
    def __init__(self, store, *arguments):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.command = [
            sys.executable,
            "-m",
            "fitlens",
            "serve",
            *arguments,
            "--no-browser",
            "--port",
            str(port),
        ]
        self.store, self.url = store, f"http://127.0.0.1:{port}/"

    def __enter__(self):
        environment = {**os.environ, "FITLENS_STORE": str(self.store)}
        self.process = subprocess.Popen(self.command, stdout=subprocess.PIPE, text=True, env=environment)
        assert self.url in self.process.stdout.readline()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()


class Dashboard:
    def __init__(self, page, url):
        self.page, self.errors, self.requests = page, [], []
        page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        page.on("response", lambda reply: reply.status == 500 and self.errors.append(reply.url))
        page.on("request", lambda request: self.requests.append(request.url))
        page.goto(url)
        self.settle()

    def settle(self):
        self.page.wait_for_selector("#app[data-rows-used]:not(.busy)", state="attached")

    def quiet(self):
        """Wait for the slow sections too."""
        self.page.wait_for_timeout(150)
        self.settle()
        expect(self.page.locator(".stale, progress").filter(visible=True)).to_have_count(0)
        self.settle()

    def parts(self):
        """The open view's own tabs."""
        return self.page.locator(".view:not([hidden]) .segments").first.locator("label").all_inner_texts()

    def shows(self, rows):
        expect(self.page.locator("#app")).to_have_attribute("data-rows-used", str(rows))

    def section(self, name):
        return self.page.locator(f"[data-section={name}]")

    def press(self, name):
        self.page.get_by_role("button", name=name).filter(visible=True).first.click()

    def view(self, name):
        self.page.get_by_role("tab", name=name).click()

    def part(self, name):
        self.page.get_by_role("radio", name=name, exact=True).check()

    def example(self, title, rows):
        self.press("Examples")
        self.page.get_by_role("menuitem", name=title).click()
        self.shows(rows)

    def trace(self, panel, meta):
        return self.page.evaluate(
            f"([name, meta]) => ({PLOT})(name).data.find(t => t.meta === meta)", [panel, meta]
        )

    def layout(self, panel):
        return self.page.evaluate(f"name => ({PLOT})(name).layout", panel)

    def labels(self, panel):
        return self.page.locator(f"#panel-{panel} .textpoint text").all_text_contents()

    def pixel(self, panel, x, y):
        return self.page.evaluate(PIXEL, [panel, x, y])

    def value(self, panel, across, down):
        """The inverse of `pixel`."""
        layout, box = self.layout(panel), self.page.locator(f"#panel-{panel} .nsewdrag").bounding_box()
        (left, right), (bottom, top) = layout["xaxis"]["range"], layout["yaxis"]["range"]
        return left + (across - box["x"]) / box["width"] * (right - left), top - (down - box["y"]) / box[
            "height"
        ] * (top - bottom)

    def spot(self, panel, row, meta="rows"):
        trace = self.trace(panel, meta)
        k = trace["customdata"].index(row)
        return self.pixel(panel, trace["x"][k], trace["y"][k])

    def click(self, panel, row, shift=False, meta="rows"):
        if shift:
            self.page.keyboard.down("Shift")
        self.page.mouse.click(*self.spot(panel, row, meta))
        self.page.keyboard.up("Shift")

    def drag(self, *pixels):
        self.page.mouse.move(*pixels[0])
        self.page.mouse.down()
        for pixel in pixels[1:]:
            self.page.mouse.move(*pixel, steps=2)
        self.page.mouse.up()

    def exclude(self, *rows):
        for row in rows:
            used = int(self.page.get_attribute("#app", "data-rows-used"))
            self.click("fitted", row)
            self.page.keyboard.press("x")
            self.shows(used - 1)

    def selected(self, count):
        expect(self.section("selected")).to_contain_text(f"{count:,} selected")

    def estimate(self, label, fit="now"):
        name = self.page.get_by_role("rowheader", name=label, exact=True)
        return self.section("coefficients").locator("tbody", has=name).locator(f"td.{fit} b")

    def formula(self, text):
        self.page.fill("#formula", text)
        self.page.press("#formula", "Enter")

    def pick(self, picker, name):
        self.page.click(f"#{picker}")
        self.page.get_by_role("listbox").get_by_role("option", name=name, exact=True).click()
        self.page.locator("h1").click()

    def upload(self, path, button="Upload file"):
        with self.page.expect_file_chooser() as chooser:
            self.press(button)
        chooser.value.set_files(path)

    def download(self, start):
        with self.page.expect_download() as waiting:
            start()
        return waiting.value.path()
