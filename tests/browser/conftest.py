import shutil

import pytest
from driver import Dashboard, Server
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("store")) as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens the dashboard in a browser of its own. Any script error or server error fails the test."""
    opened = []

    def open_dashboard(url, **options):
        page = browser.new_context(**{"viewport": {"width": 1440, "height": 900}, **options}).new_page()
        opened.append(Dashboard(page, url))
        return opened[-1]

    yield open_dashboard
    for dashboard in opened:
        dashboard.page.context.close()
    assert [error for dashboard in opened for error in dashboard.errors] == []


@pytest.fixture
def app(visit, server):
    return visit(server.url)
