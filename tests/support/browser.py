"""Chromium for the site's tests."""

import contextlib
import shutil
from urllib.parse import urlparse

import pytest
from playwright.sync_api import sync_playwright

PHONE = {"viewport": {"width": 390, "height": 700}}

NO_BACKGROUND_TRAFFIC = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextlib.contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=NO_BACKGROUND_TRAFFIC)


def saved(page, control):
    """The name and the bytes of the file that a click saves."""
    with page.expect_download() as download:
        control.click()
    return download.value.suggested_filename, download.value.path().read_bytes()


@contextlib.contextmanager
def watched_page(browser, url, expected_status=None, **options):
    """A tab at `url`. Leaving it fails on a console error, a dialog, or a request to another host, which is stopped."""
    faults = []
    host = urlparse(url).netloc

    def stop(route):
        faults.append(f"a request to {route.request.url}")
        route.abort()

    def hear(message):
        if message.type == "error" and f"status of {expected_status} " not in message.text:
            faults.append(message.text)

    with browser.new_context(**options) as context:
        context.route(lambda address: urlparse(address).netloc != host, stop)
        context.set_default_timeout(15_000)
        page = context.new_page()
        page.on("console", hear)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(f"a dialog: {dialog.message}"), dialog.dismiss()))
        page.goto(url)
        yield page
    assert faults == []
