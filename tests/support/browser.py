"""Headless Chromium and Firefox, driven as a reviewer would drive them."""

import os
import shutil
import time
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

PROGRAMS = {
    "chromium": (shutil.which("chromium"), shutil.which("chromedriver")),
    "firefox": (
        shutil.which("firefox-esr") or shutil.which("firefox"),
        shutil.which("geckodriver"),
    ),
}
FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking "
    "disable-component-update disable-sync disable-dev-shm-usage mute-audio window-size=1440,900"
)
VIDEO = "document.getElementById('video')"
# Every action of the page, saving included, has finished.
SETTLED = """const done = arguments[0];
(function look() {
  const { ready, waiting } = document.body.dataset;
  ready && waiting === "0" ? done() : setTimeout(look, 5);
})();"""
EMPTY_DATABASE = """indexedDB.databases().then(([{ name }]) => {
  indexedDB.open(name).onsuccess = ({ target }) => {
    const transaction = target.result.transaction("decisions", "readwrite");
    transaction.objectStore("decisions").clear();
    transaction.oncomplete = () => arguments[0]();
  };
});"""


def _chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location, driver = PROGRAMS["chromium"]
    for flag in FLAGS.split():
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    started = webdriver.Chrome(options, webdriver.ChromeService(driver))
    where = {"behavior": "allow", "downloadPath": str(downloads)}
    started.execute_cdp_cmd("Browser.setDownloadBehavior", where)
    return started


def _firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location, driver = PROGRAMS["firefox"]
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


class Browser:
    def __init__(self, downloads, kind="chromium"):
        self.downloads, self.kind = Path(downloads), kind
        self.driver = {"chromium": _chromium, "firefox": _firefox}[kind](downloads)
        self.driver.set_script_timeout(60)

    def open(self, page):
        """A file or an address, as if in a new sitting."""
        self._leave()
        self.driver.get(page if isinstance(page, str) else page.as_uri())
        return self.settle()

    def _leave(self):
        if self.driver.current_url.startswith(("file:", "http:")):
            self.value("addEventListener('pagehide', () => sessionStorage.clear())")
        self.driver.get("about:blank")

    def reload(self):
        self.driver.refresh()
        return self.settle()

    def settle(self):
        self.driver.execute_async_script(SETTLED)
        return self

    def forget(self):
        """As if the page were next opened on another computer."""
        first, *others = self.driver.window_handles
        for tab in others:
            self.to_tab(tab).driver.close()
        if self.to_tab(first).kind == "firefox" and self.driver.current_url.startswith("file:"):
            self.driver.execute_async_script(EMPTY_DATABASE)
        self._leave()
        if self.kind == "chromium":
            everything = {"origin": "file://", "storageTypes": "indexeddb"}
            self.driver.execute_cdp_cmd("Storage.clearDataForOrigin", everything)

    def new_tab(self):
        """Returns the tab that was left."""
        left = self.driver.current_window_handle
        self.driver.switch_to.new_window("tab")
        return left

    def to_tab(self, tab):
        self.driver.switch_to.window(tab)
        return self

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def until(self, expression):
        wait = WebDriverWait(self.driver, 60, 0.05)
        return wait.until(lambda _: self.value(expression), expression)

    def texts(self, selector, field="textContent"):
        return self.value(f"[...document.querySelectorAll({selector!r})].map(e => e.{field})")

    def text(self, selector, field="textContent"):
        (only,) = self.texts(selector, field)
        return only

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def click(self, selector):
        self.find(selector).click()
        return self.settle()

    def double_click(self, selector):
        ActionChains(self.driver, duration=0).double_click(self.find(selector)).perform()
        return self.settle()

    def click_along(self, selector, part):
        """At this part of an element's width."""
        element = self.find(selector)
        offset = round((part - 0.5) * element.size["width"])
        actions = ActionChains(self.driver, duration=0)
        actions.move_to_element_with_offset(element, offset, 0).click().perform()
        return self.settle()

    def choose(self, selector, value):
        Select(self.find(selector)).select_by_value(value)
        self.value("document.activeElement.blur()")
        return self.settle()

    def press(self, *keys, shift=False):
        """It waits for the page after each argument, as a person would look."""
        for each in keys:
            actions = ActionChains(self.driver, duration=0)
            if shift:
                actions.key_down(Keys.SHIFT)
            actions.send_keys(each).key_up(Keys.SHIFT).perform()
            self.settle()
        return self

    def download(self, selector, destination):
        self.click(selector)
        for _ in range(3000):
            if found := [file for file in self.downloads.glob("*.csv") if file.stat().st_size]:
                return Path(shutil.move(found[0], destination))
            time.sleep(0.02)
        raise TimeoutError(f"Nothing was downloaded: {self.errors()}")

    def errors(self):
        """Those of the script and its security policy; a video that is not there is no error."""
        entries = self.driver.get_log("browser") if self.kind == "chromium" else []
        return [
            e["message"] for e in entries if e["level"] == "SEVERE" and e["source"] != "network"
        ]
