import argparse
import contextlib
import statistics

from harness import SOURCE_DIR, temporary_daemon
from harness.browser import Chromium, Page, started
from harness.inspector import Inspector

from . import sites

SIDE = 100
LOADS = 5
FRAMES = 120
TRIP = {"from": "10-10", "to": "80-70"}
COMPARISON = {"compare": 1, "a.all": "day", "b.all": "night"}

# Runs before the page's own scripts, and notes the frame after each answer is shown.
STOPWATCH = """
    new MutationObserver(() => {
        if (document.body.ariaBusy === "false")
            requestAnimationFrame(() => setTimeout(() => (window.shownAt ??= performance.now())));
    }).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
"""
SHOWN_AT = "while (!window.shownAt) await new Promise(requestAnimationFrame); return shownAt"

# Moves the first pane as a pointer would, once a frame, and returns the times between frames.
MOTION = """
    const [kind, frames, pixels, zoom] = args;
    const actor = window.inspector.panes[0][kind];
    const times = [];
    for (let i = 0; i <= frames; i++) {
        const way = i < frames / 2 ? 1 : -1;
        actor.move({ x: 300, y: 250 }, { x: 300 + way * pixels, y: 250 }, zoom ** way);
        await new Promise(requestAnimationFrame);
        times.push(performance.now());
    }
    return times.slice(1).map((time, i) => time - times[i]);
"""


# Two frames, since the browser paints the canvas after the first one's script has ended.
REDRAW = """
    const { picture } = window.inspector.panes[0];
    const start = await new Promise(requestAnimationFrame);
    picture.rest();
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    return performance.now() - start;
"""


@contextlib.contextmanager
def page_of(build_site, **window):
    with temporary_daemon() as daemon, Inspector(daemon) as web:
        build_site(daemon.client)
        with started(Chromium, **window) as driver:
            yield Page(driver, web)


def report(what, times):
    print(f"| {what} | {statistics.median(times):.0f} | {max(times):.0f} |", flush=True)


def report_load(page, what, choices):
    report(f"Load {what}", [page.open(choices).run(SHOWN_AT) for _ in range(LOADS)])


def report_frames(page, what, kind, pixels=4, zoom=1):
    report(f"Frame, {what}", page.run(MOTION, kind, FRAMES, pixels, zoom))


def speed():
    """Times loading and moving on a grid of 10,000 nodes."""
    print("| Step | Median, ms | Worst, ms |\n|---|---|---|")
    for with_map in True, False:
        with page_of(lambda client: sites.grid(client, SIDE, with_map)) as page:
            page.driver.execute_cdp_cmd(
                "Page.addScriptToEvaluateOnNewDocument", {"source": STOPWATCH}
            )
            report_load(page, f"a route, {'with a map' if with_map else 'with layout'}", TRIP)
            if with_map:
                report_load(page, "the report", {})
                continue
            report_frames(page, "dragging the site", "picture")
            report_frames(page, "zooming", "picture", pixels=0, zoom=1.05)
            report("Draw the whole site afresh", [page.run(REDRAW) for _ in range(LOADS)])
            page.run("window.inspector.panes[0].picture.stage.nudge({ zoom: 12 })")
            page.run("await new Promise((done) => setTimeout(done, 500))")
            report_frames(page, "dragging close up, with names", "picture")
            report_load(page, "two contexts", {**TRIP, **COMPARISON})
            report_frames(page, "dragging two contexts", "picture")
            report_load(page, "the sphere", {"view": "sphere"})
            report_frames(page, "turning the sphere", "sphere")


def screenshot():
    """Remakes docs/guide/inspector.png from a simulated warehouse."""

    def build(client):
        sites.warehouse(client)
        client.inhibit("E7", reason="spill", ttl_seconds=1800)
        client.inhibit("C2", to_node="C3", reason="pallet")
        for robot, trip in enumerate([("dock-2", "returns"), ("packing", "charger")], 1):
            client.plan(*trip, robot=f"cart-{robot}")

    with page_of(build, width=1440, height=820) as page:
        page.open(edges="time").wait_for("#trips", "cart-1")
        page.settle()
        page.driver.save_screenshot(str(SOURCE_DIR / "docs/guide/inspector.png"))


commands = {command.__name__: command for command in (speed, screenshot)}
parser = argparse.ArgumentParser(prog="./dev inspector")
summary = " ".join(f"{name}: {command.__doc__}" for name, command in commands.items())
parser.add_argument("command", choices=commands, help=summary)
commands[parser.parse_args().command]()
