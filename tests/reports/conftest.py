import pytest

from support.browser import CHROMIUM, DRIVER, Browser
from support.results import survey


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    if not (CHROMIUM and DRIVER):
        pytest.skip("chromium and chromedriver are not on PATH")
    browser = Browser(tmp_path_factory.mktemp("downloads"))
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(chromium):
    chromium.forget()
    yield chromium
    assert chromium.errors() == []


@pytest.fixture
def surveyed(tmp_path):
    return survey(tmp_path)
