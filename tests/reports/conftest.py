import pytest

from support.browser import PROGRAMS, Browser
from support.results import survey
from support.review_pages import Pages


@pytest.fixture(scope="session")
def browsers(tmp_path_factory):
    """Each is started once, when it is first needed."""
    started = {}

    def get(kind):
        if not all(PROGRAMS[kind]):
            pytest.skip(f"{kind} and its driver are not on PATH")
        if kind not in started:
            started[kind] = Browser(tmp_path_factory.mktemp("downloads"), kind)
        return started[kind]

    yield get
    for browser in started.values():
        browser.driver.quit()


@pytest.fixture
def pages(request, browsers):
    """Served, in Chromium, unless a test asks for `offline`, `served-firefox` and the like."""
    kind, _, program = getattr(request, "param", "served").partition("-")
    pages = Pages(browsers(program or "chromium"), kind)
    yield pages
    pages.close()
    assert pages.browser.errors() == []


@pytest.fixture
def surveyed(tmp_path):
    return survey(tmp_path)
