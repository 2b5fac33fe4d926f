import psutil
from driver import Server
from playwright.sync_api import expect


def workers(server):
    children = psutil.Process(server.process.pid).children()
    return [child for child in children if "--multiprocessing-fork" in child.cmdline()]


def test_nobody_loses_work_when_workers_die(visit, tmp_path, examples):
    with Server(tmp_path, "--workers", "2") as server:
        first, second = visit(server.url), visit(server.url)
        second.upload(examples / "stackloss.csv")
        second.shows(21)
        first.exclude(6)
        second.exclude(21)
        one, other = workers(server)

        first.click("fitted", 16)
        one.kill()
        first.page.keyboard.press("x")
        first.shows(43)
        second.exclude(4)

        other.kill()  # whichever had them, both people are now on workers that never saw their data
        first.page.keyboard.press("Control+z")
        first.shows(44)
        first.page.keyboard.press("Control+Shift+z")
        first.shows(43)
        expect(first.estimate("income")).to_have_text("0.867")
        second.page.reload()
        second.shows(19)
        expect(second.section("findings")).not_to_be_empty()


def test_it_works_under_a_prefix_with_a_password(visit, browser, tmp_path, examples):
    with Server(tmp_path, "--prefix", "/stats/", "--password", "open sesame") as server:
        home = server.url + "stats/"
        stranger = browser.new_context()
        for path in ("", "plotly.js", "assets/js/main.js", "_dash-layout", "api/upload"):
            assert stranger.request.get(home + path).status == 401
        assert stranger.request.get(home + "health").status == 200
        stranger.close()

        app = visit(home[:-1], http_credentials={"username": "anyone", "password": "open sesame"})
        assert app.page.url == home
        app.exclude(6, 16)
        expect(app.estimate("income")).to_have_text("0.867")
        app.upload(examples / "stackloss.csv")
        app.shows(21)
        app.view("Data")
        expect(app.page.locator(".ag-row").first).to_be_visible()
        assert [url for url in app.requests[1:] if url.startswith("http") and not url.startswith(home)] == []
        assert app.page.request.get(home + "deep/er").status == 404
