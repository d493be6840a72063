"""Firefox as the system has it, driven by Mozilla's Marionette. Playwright drives only a build of its own."""

import contextlib
import json
import shutil
import subprocess

import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.marionette import Marionette

from support.serving import loopback, wait_until


class Firefox:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def until(self, condition):
        ignored = (NoSuchElementException, StaleElementException)
        return Wait(self.driver, timeout=30, interval=0.05, ignored_exceptions=ignored).until(lambda _: condition())

    def find(self, selector):
        return self.until(lambda: next((one for one in self.all(selector) if one.is_displayed()), None))

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def follow(self, text):
        self.until(lambda: self.driver.find_element(By.LINK_TEXT, text)).click()

    def expect(self, selector, *texts):
        self.until(lambda: [one.text for one in self.all(selector)] == list(texts))

    def saved(self, name):
        """The text of a download, once it is whole."""
        path = self.downloads / name
        wait_until(lambda: path.exists() and path.stat().st_size and not list(self.downloads.glob("*.part")))
        return path.read_text("utf-8-sig")


@contextlib.contextmanager
def firefox(folder):
    """Whatever it asks of any host but the loopback goes to a proxy that refuses it."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("Firefox is not on PATH")
    profile, downloads = folder / "profile", folder / "downloads"
    profile.mkdir()
    downloads.mkdir()
    with loopback(lambda *_: (403, "text/plain", b"")) as proxy:
        settings = {
            "marionette.port": 0,
            "browser.download.folderList": 2,
            "browser.download.dir": str(downloads),
            "browser.download.alwaysOpenPanel": False,
            "browser.sessionhistory.max_total_viewers": 0,
            "network.proxy.type": 1,
            "network.proxy.failover_direct": False,
            "network.proxy.allow_bypass": False,
        }
        for scheme in ["http", "ssl"]:
            settings[f"network.proxy.{scheme}"] = "127.0.0.1"
            settings[f"network.proxy.{scheme}_port"] = int(proxy.url.rpartition(":")[2])
        lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items()]
        (profile / "user.js").write_text("".join(lines))
        command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            port = profile / "MarionetteActivePort"
            wait_until(lambda: port.exists() and port.read_text())
            driver = Marionette(port=int(port.read_text()))
            driver.start_session()
            yield Firefox(driver, downloads)
            driver.delete_session()
        finally:
            process.terminate()
            process.wait()
