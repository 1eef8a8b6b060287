"""One tab of headless Chromium or Firefox, behind the same few verbs. It only ever opens local files.

Playwright drives Chromium. It needs a patched Firefox, so Mozilla's Marionette drives the stock one.
"""

import gc
import itertools
import json
import os
import shutil
import warnings

import pytest

HEIGHT = 800
VISITS = itertools.count()
HELPERS = "(query, root = document) => [...root.querySelectorAll(query)], (id) => document.getElementById(id)"
PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def program(*names):
    """In CI a missing browser is a failure."""
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return give_up(f"no {names[0]} on PATH, so no report was opened in it")


class Tab:
    def open(self, path, width=1280, fragment="", *, height=HEIGHT, dark=False):
        """As in a new tab: nothing is remembered of an earlier visit."""
        self.run("(() => { try { sessionStorage.clear(); } catch {} })()")
        self.set_up(width, height, dark)
        self.go(f"{path.as_uri()}?{next(VISITS)}{fragment}")  # a new address, so that it is loaded afresh
        return self.painted()

    def run(self, expression):
        """The value of a JavaScript expression, which may use `all(query, root)` and `byId(id)`."""
        return self.evaluate(f"((all, byId) => (\n{expression}\n))({HELPERS})")

    def painted(self):
        self.run(PAINTED)
        return self

    def each(self, query, expression):
        """The value of a JavaScript expression in `e`, for each element that the query finds."""
        return self.run(f"all({json.dumps(query)}).map((e) => {expression})")

    def texts(self, query):
        return [" ".join(text.split()) for text in self.each(query, "e.innerText ?? e.textContent")]

    def text(self, query):
        return self.texts(query)[0]

    def box(self, query):
        return self.each(query, "e.getBoundingClientRect().toJSON()")[0]

    def slide(self, place, slider="#steps [type=range]"):
        self.each(slider, f"Object.assign(e, {{ value: {place} }}).dispatchEvent(new Event('input'))")

    def press(self, key, on=None):
        if on:
            self.run(f"document.querySelector({json.dumps(on)}).focus()")
        self.type_keys(key.split("+"))
        self.painted()


class Chromium(Tab):
    #: It would otherwise call home as it starts.
    FLAGS = (
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    )

    def __init__(self, folder, scale=1):
        from playwright.sync_api import sync_playwright

        path = program("chromium", "chromium-browser", "google-chrome")
        self.playwright, self.heard = sync_playwright().start(), []
        self.browser = self.playwright.chromium.launch(executable_path=path, args=self.FLAGS)
        self.page = self.browser.new_page(offline=True, device_scale_factor=scale)
        self.page.on("console", lambda message: self.heard.append(message.text))
        self.page.on("pageerror", lambda error: self.heard.append(error.stack))
        self.page.on("request", self._requested)

    def _requested(self, request):
        if not (request.is_navigation_request() and request.url.startswith("file:")):
            self.heard.append(request.url)

    def complaints(self):
        """Errors, warnings and requests since it was last asked."""
        heard, self.heard = self.heard, []
        return heard

    def set_up(self, width, height, dark):
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.emulate_media(color_scheme="dark" if dark else "light")

    def go(self, url):
        self.page.goto(url)

    def evaluate(self, expression):
        return self.page.evaluate(expression)

    def click(self, query):
        self.page.click(query)
        self.painted()

    def type_keys(self, keys):
        self.page.keyboard.press("+".join(keys))

    def back(self):
        self.page.go_back()
        self.painted()

    def reload(self):
        self.page.reload()
        self.painted()

    def screenshot(self, whole=False):
        return self.page.screenshot(full_page=whole)

    def close(self):
        self.browser.close()
        self.playwright.stop()


class Firefox(Tab):
    PREFERENCES = (
        ("fission.autostart", False),  # one process for pages is much cheaper
        ("dom.ipc.processPrelaunch.enabled", False),
        ("network.dns.disabled", True),  # it would otherwise call home
        ("ui.useOverlayScrollbars", 1),  # as on a phone
    )

    def __init__(self, folder):
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            from marionette_driver.marionette import Marionette

        self.driver = Marionette(
            bin=program("firefox-esr", "firefox"),
            app="fxdesktop",
            port=0,
            headless=True,
            workspace=str(folder),
            gecko_log=str(folder),
            prefs=dict(self.PREFERENCES),
            app_args=["--remote-allow-system-access"],
        )
        self.driver.start_session()

    def _in_the_window(self, script, *arguments):
        """Runs in the browser's own frame around the page."""
        with self.driver.using_context("chrome"):
            return self.driver.execute_script(script, arguments)

    def complaints(self):
        """Errors and warnings about a local page, among them a request that its policy blocked."""
        messages = self._in_the_window(
            """const messages = Services.console.getMessageArray().map(String);
            Services.console.reset();
            return messages;"""
        )
        # On a busy machine it may lay out a formula that is half parsed. `flaws.js` checks the whole ones.
        ours = (message for message in messages if "file:///" in message and ".html" in message)
        return [message for message in ours if "Incorrect number of children" not in message]

    def set_up(self, width, height, dark):
        """The window cannot be as narrow as a phone, but the page's box in it can."""
        self.driver.set_window_rect(width=max(width, 1280), height=height + 200)
        self._in_the_window(
            """const [width, height, dark] = arguments;
            const { style } = gBrowser.selectedBrowser;
            Object.assign(style, { width: `${width}px`, height: `${height}px`, placeSelf: "start" });
            Services.prefs.setIntPref("layout.css.prefers-color-scheme.content-override", dark ? 0 : 1);""",
            *(width, height, dark),
        )

    def go(self, url):
        self.driver.navigate(url)

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression};", sandbox=None)

    def click(self, query):
        self.driver.find_element("css selector", query).click()
        self.painted()

    def type_keys(self, keys):
        from marionette_driver.keys import Keys

        codes = [getattr(Keys, key.upper().replace("ARROW", "ARROW_")) for key in keys]
        actions = self.driver.actions.sequence("key", "keyboard")
        for code in codes:
            actions.key_down(code)
        for code in reversed(codes):
            actions.key_up(code)
        actions.perform()

    def back(self):
        self.driver.go_back()
        self.painted()

    def reload(self):
        self.driver.refresh()
        self.painted()

    def screenshot(self, whole=False):
        return self.driver.screenshot(format="binary", full=whole)

    def close(self):
        self.driver.quit(in_app=False, clean=True)
        self.driver.cleanup()
        del self.driver
        gc.collect()  # its profile cannot be deleted once Python is shutting down
