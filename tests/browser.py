"""Open a page in the system's Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 800}
TOGGLE = "document.querySelectorAll('details').forEach(one => one.toggleAttribute('open'))"


@contextmanager
def opened(path):
    """The page must fetch nothing, log nothing, show every picture, and fit a desktop and a phone when unfolded."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=QUIET, chromium_sandbox=os.geteuid() != 0)
        page, events = browser.new_page(offline=True), []
        for event in "request", "console", "pageerror", "dialog":
            page.on(event, events.append)
        page.goto(path.as_uri())
        assert page.evaluate("[...document.images].every(image => image.naturalWidth) && !document.scripts.length")
        page.evaluate(TOGGLE)
        for size in PHONE, DESKTOP:
            page.set_viewport_size(size)
            assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
        page.evaluate(TOGGLE)
        yield page
        assert [getattr(event, "url", event) for event in events] == [path.as_uri()]
        browser.close()
