"""The inspector's page in headless Chromium."""

import contextlib
import os
import shutil
from urllib.parse import parse_qs, urlencode, urlsplit

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.keys import Keys

from .programs import PATIENCE_SECONDS, wait_until

FLAGS = [
    "--headless",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
]

# Where a node is in the window. It asks the page's own modules.
PIXEL_OF_NODE = """
    const [node, pane] = args;
    const { picture } = (await import("/main.js")).panes.panes[pane];
    const { site, floor } = picture.scene.ground;
    const lens = picture.camera.lens(floor, picture.stage.size);
    const { x, y } = (await import("/camera.js")).toPixel(lens, site.spot(node));
    const { left, top } = picture.stage.box.getBoundingClientRect();
    return [left + x, top + y];
"""


def resize(driver, width, height):
    size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)


@contextlib.contextmanager
def chromium(width=1440, height=900):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    # As root it does not start with its sandbox.
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    with webdriver.Chrome(options=options, service=Service(shutil.which("chromedriver"))) as driver:
        driver.set_script_timeout(PATIENCE_SECONDS)
        resize(driver, width, height)
        driver.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": "UTC"})
        yield driver


class Page:
    def __init__(self, driver, inspector):
        self.driver = driver
        self.inspector = inspector

    def open(self, choices=None, /, **more):
        """Loads the page afresh, with these choices in its address."""
        self.driver.get("about:blank")
        self.driver.get(f"{self.inspector.url}#{urlencode({**(choices or {}), **more}, True)}")
        return self.settle()

    @contextlib.contextmanager
    def window(self, width, height):
        before = self.run("return [innerWidth, innerHeight]")
        resize(self.driver, width, height)
        try:
            yield
        finally:
            resize(self.driver, *before)

    def settle(self):
        """Waits until the page has its answers and has drawn them."""
        self.run("await new Promise(requestAnimationFrame)")
        wait_until(lambda: self.texts("body[aria-busy=false]"), "the page is drawn")
        self.run(
            "await new Promise(requestAnimationFrame); await new Promise(requestAnimationFrame)"
        )
        return self

    def run(self, body, *arguments):
        """Runs the body of an async function of `args`."""
        script = f"return (async (...args) => {{ {body} }})(...arguments)"
        return self.driver.execute_script(script, *arguments)

    @property
    def choices(self):
        return parse_qs(urlsplit(self.driver.current_url).fragment)

    def texts(self, selector):
        """Of the elements that are visible."""
        found = "[...document.querySelectorAll(args[0])].filter((one) => one.checkVisibility())"
        return self.run(f"return {found}.map((one) => one.innerText)", selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def rows(self, selector):
        return [row.split("\t") for row in self.texts(f"{selector} tbody tr")]

    def wait_for(self, selector, text):
        wait_until(lambda: text in self.text(selector), f"{selector} shows {text}")

    def find(self, selector, text=""):
        found = self.driver.find_elements("css selector", selector)
        return next(one for one in found if one.is_displayed() and text in one.text)

    def click(self, selector, text=""):
        self.find(selector, text).click()
        self.settle()

    def type(self, selector, text):
        self.find(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, text, Keys.TAB)
        self.settle()

    def set_date(self, selector, value):
        """The keys to type would depend on the locale."""
        script = "args[0].value = args[1]; args[0].dispatchEvent(new Event('change'))"
        self.run(script, self.find(selector), value)
        self.settle()

    def pixel_of(self, node, pane=0):
        return [round(value) for value in self.run(PIXEL_OF_NODE, node, pane)]

    def drag(self, start, *stops):
        """Without stops it is a click."""
        actions = ActionBuilder(self.driver, duration=0)
        actions.pointer_action.move_to_location(*start).pointer_down()
        for stop in stops:
            actions.pointer_action.move_to_location(*stop)
        actions.pointer_action.pointer_up()
        actions.perform()
        self.settle()

    def errors(self):
        """What scripts and the content policy have logged since the last call."""
        entries = self.driver.get_log("browser")
        return [entry["message"] for entry in entries if entry["source"] != "network"]
