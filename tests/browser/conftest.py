import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.browser import served


@pytest.fixture(scope="module")
def browser(program):
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def page(browser):
    """No page may ask another machine for anything."""
    page, elsewhere = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.route(
        lambda address: address.startswith("http") and not address.startswith(("http://127.0.0.1", "http://localhost")),
        lambda route: (elsewhere.append(route.request.url), route.abort()),
    )
    yield page
    page.close()
    assert elsewhere == []


@pytest.fixture(scope="module")
def site(web_export):
    with served(web_export) as address:
        yield address
