"""Headless Chromium, driven as a reviewer would drive it."""

import os
import shutil
import time
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking "
    "disable-component-update disable-sync disable-dev-shm-usage mute-audio window-size=1440,900"
)


class Browser:
    def __init__(self, downloads):
        self.downloads = Path(downloads)
        options = webdriver.ChromeOptions()
        options.binary_location = CHROMIUM
        for flag in FLAGS.split():
            options.add_argument(f"--{flag}")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(options, webdriver.ChromeService(DRIVER))
        where = {"behavior": "allow", "downloadPath": str(downloads)}
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior", where)

    def open(self, page):
        self.driver.get(Path(page).as_uri())
        self.until("document.body.dataset.ready")
        return self

    def forget(self):
        """As if the page were next opened on another computer."""
        self.driver.get("about:blank")
        everything = {"origin": "file://", "storageTypes": "indexeddb"}
        self.driver.execute_cdp_cmd("Storage.clearDataForOrigin", everything)

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def until(self, expression):
        wait = WebDriverWait(self.driver, 60, 0.02)
        return wait.until(lambda _: self.value(expression), expression)

    def texts(self, selector, field="textContent"):
        return self.value(f"[...document.querySelectorAll({selector!r})].map(e => e.{field})")

    def text(self, selector):
        (only,) = self.texts(selector)
        return only

    def click(self, selector):
        self.driver.find_element("css selector", selector).click()

    def choose(self, selector, value):
        Select(self.driver.find_element("css selector", selector)).select_by_value(value)
        self.value("document.activeElement.blur()")

    def press(self, *keys, shift=False):
        actions = ActionChains(self.driver, duration=0)
        if shift:
            actions.key_down(Keys.SHIFT)
        actions.send_keys(*keys).key_up(Keys.SHIFT).perform()

    def download(self, selector, destination):
        self.click(selector)
        for _ in range(3000):
            if found := [file for file in self.downloads.glob("*.csv") if file.stat().st_size]:
                return Path(shutil.move(found[0], destination))
            time.sleep(0.02)
        raise TimeoutError(f"Nothing was downloaded: {self.errors()}")

    def errors(self):
        """Those of the script and its security policy; a video that is not there is no error."""
        entries = self.driver.get_log("browser")
        return [
            e["message"] for e in entries if e["level"] == "SEVERE" and e["source"] != "network"
        ]
