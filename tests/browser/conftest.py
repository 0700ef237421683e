import os
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def chromium():
    if not (program := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        pytest.skip("Browser tests need Chromium on the PATH: apt-get install chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])
        yield browser
        browser.close()


@pytest.fixture
def new_page(chromium):
    """Opens pages in separate profiles. A dialog, or any error but that of being offline, fails the test."""
    problems = []
    contexts = []

    def note_error(message):
        if message.type == "error" and not re.search(
            "ERR_INTERNET_DISCONNECTED|htmx:(sendError|afterRequest)", message.text
        ):
            problems.append(message.text)

    def new_page(**options):
        contexts.append(context := chromium.new_context(**{"viewport": {"width": 1280, "height": 900}} | options))
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("console", note_error)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on(
            "dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else problems.append(dialog.message)
        )
        return page

    yield new_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def page(server, new_page):
    """Signed in to a new account, whose client is `page.lab`."""
    page = new_page()
    page.lab = server.account(f"user-{os.urandom(3).hex()}")
    page.goto(page.lab.invitation)
    for name in ("new_password1", "new_password2"):
        page.fill(f"[name={name}]", "plum-orbit-42")
    page.get_by_role("button", name="Continue").click()
    page.wait_for_url(f"{server.url}/")
    return page
