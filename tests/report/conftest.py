import shutil

import pytest

from report.pages import Page


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "The browser tests need chromium on PATH."
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if its page logs an error, or asks for anything but itself."""
    context = browser.new_context(viewport={"width": 1280, "height": 900}, offline=True)
    context.set_default_timeout(20_000)
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    complaints = []

    def open_file(path, page=Page):
        tab = context.new_page()
        tab.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        tab.on("pageerror", lambda error: complaints.append(error.stack))
        tab.on("request", lambda request: request.url == path.as_uri() or complaints.append(request.url))
        tab.goto(path.as_uri())
        return page(tab)

    yield open_file
    context.close()
    assert complaints == []
