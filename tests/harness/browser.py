"""The inspector's page in headless Chromium or Firefox."""

import contextlib
import os
import shutil
import tempfile
from urllib.parse import parse_qs, urlencode, urlsplit

from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.firefox.service import Service as FirefoxService

from .programs import PATIENCE_SECONDS, wait_until

CHROMIUM_FLAGS = [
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
FIREFOX_PREFERENCES = {
    "devtools.console.stdout.content": True,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
}

# Where a node is in the window.
PIXEL_OF_NODE = """
    const [node, pane] = args;
    const { picture } = window.inspector.panes[pane];
    const { site, floor } = picture.scene.ground;
    const lens = picture.camera.lens(floor, picture.stage.size);
    const { x, y } = site.spot(node);
    const { left, top } = picture.stage.box.getBoundingClientRect();
    return [left + lens.left + lens.scale * x, top + lens.top - lens.scale * y];
"""
SETTLE = """
    const frame = () => new Promise(requestAnimationFrame);
    do await frame();
    while (document.body.getAttribute("aria-busy") !== "false");
    await frame();
    await frame();
"""
VISIBLE = """
    const strictly = { opacityProperty: true, visibilityProperty: true };
    const all = [...document.querySelectorAll(args[0])];
    return all.filter((one) => one.checkVisibility(strictly)).map((one) => [one, one.innerText]);
"""
# Whether the first line of an element is what one sees at its place.
IS_IN_VIEW = """
    const wanted = document.querySelector(args[0]);
    const { left, top } = wanted.getBoundingClientRect();
    return wanted.contains(document.elementFromPoint(left + 8, top + 8));
"""


class Chromium(webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.accept_insecure_certs = True
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        # As root it does not start with its sandbox.
        for flag in CHROMIUM_FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        service = ChromeService(shutil.which("chromedriver"), env={**os.environ, "TZ": "UTC"})
        super().__init__(options=options, service=service)

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def errors(self):
        """What scripts and the content policy have logged since the last call."""
        return [one["message"] for one in self.get_log("browser") if one["source"] != "network"]


class Firefox(webdriver.Firefox):
    def __init__(self):
        options = webdriver.FirefoxOptions()
        options.binary_location = shutil.which("firefox-esr")
        options.add_argument("-headless")
        for name, value in FIREFOX_PREFERENCES.items():
            options.set_preference(name, value)
        self._log = tempfile.NamedTemporaryFile("r", errors="replace")
        env = {**os.environ, "TZ": "UTC"}
        service = FirefoxService(shutil.which("geckodriver"), log_path=self._log.name, env=env)
        super().__init__(options=options, service=service)

    def resize(self, width, height):
        """Its window is never narrower than 500 pixels."""
        frame = self.execute_script("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        self.set_window_size(width + frame[0], height + frame[1])

    def errors(self):
        return [line for line in self._log if line.startswith("JavaScript error: http")]


@contextlib.contextmanager
def started(kind, width=1440, height=900):
    with kind() as driver:
        driver.set_script_timeout(PATIENCE_SECONDS)
        driver.resize(width, height)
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
        self.driver.resize(width, height)
        try:
            yield
        finally:
            self.driver.resize(*before)

    def settle(self):
        """Waits until the page has its answers and has drawn them."""
        self.run(SETTLE)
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
        return [text for _, text in self.run(VISIBLE, selector)]

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def rows(self, selector):
        return [row.split("\t") for row in self.texts(f"{selector} tbody tr")]

    def wait_for(self, selector, text):
        wait_until(lambda: text in self.text(selector), f"{selector} shows {text}")

    def find(self, selector, text=""):
        return next(one for one, shown in self.run(VISIBLE, selector) if text in shown)

    def click(self, selector, text=""):
        found = self.find(selector, text)
        # geckodriver cannot click a row itself.
        (found.find_element("tag name", "td") if found.tag_name == "tr" else found).click()
        self.settle()

    def overwrite(self, selector, text):
        field = self.find(selector)
        self.run("args[0].focus(); args[0].select()", field)
        field.send_keys(text)

    def type(self, selector, text):
        self.overwrite(selector, text + Keys.TAB)
        self.settle()

    def press(self, *keys):
        """Sends them to whatever has the focus."""
        ActionChains(self.driver).send_keys(*keys).perform()
        self.settle()

    def is_in_view(self, selector):
        return self.run(IS_IN_VIEW, selector)

    def pixel_of(self, node, pane=0):
        return [round(value) for value in self.run(PIXEL_OF_NODE, node, pane)]

    def point_at(self, pixel):
        actions = ActionBuilder(self.driver, duration=0)
        actions.pointer_action.move_to_location(*pixel)
        actions.perform()

    def drag(self, start, *stops, pointer="mouse"):
        """Without stops it is a click."""
        actions = ActionBuilder(self.driver, PointerInput(pointer, pointer), duration=0)
        actions.pointer_action.move_to_location(*start).pointer_down()
        for stop in stops:
            actions.pointer_action.move_to_location(*stop)
        actions.pointer_action.pointer_up()
        actions.perform()
        self.settle()
