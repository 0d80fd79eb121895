"""Reading the inspector's pictures and tables."""

TRIP = {"from": "dock", "to": "packing"}

# The colours of style.css.
ROUTE, CLOSED, TRIPS = [0xF2, 0x68, 0x1C], [0xCF, 0x1F, 0x36], [0x0A, 0x7D, 0x6C]

COLOURS_NEAR = """
    const [x, y, reach, selector] = args;
    const canvas = [...document.querySelectorAll(selector)].find((one) => {
        const { left, right } = one.parentElement.getBoundingClientRect();
        return left < x && x < right;
    });
    const { left, top } = canvas.getBoundingClientRect();
    const box = [x - left - reach, y - top - reach, 2 * reach, 2 * reach];
    return [...canvas.getContext("2d").getImageData(...box).data];
"""
SPHERE = """
    const { sphere } = window.inspector.panes[0];
    const { left, top } = sphere.stage.box.getBoundingClientRect();
    const pixels = [...sphere.index].map(([node, i]) => [node, sphere.pixel(i)]);
    return Object.fromEntries(pixels.map(([node, { x, y }]) => [node, [left + x, top + y]]));
"""


def colours_near(page, pixel, reach=3, layer="canvas[role=img]"):
    data = page.run(COLOURS_NEAR, *pixel, reach, layer)
    return [data[i : i + 3] for i in range(0, len(data), 4) if data[i + 3] > 40]


def along(page, origin, end, share=0.3, pane=0):
    ends = zip(page.pixel_of(origin, pane), page.pixel_of(end, pane))
    return [round(a + share * (b - a)) for a, b in ends]


def has_episodes_near(page, pixel):
    return any(blue > 180 and green < 70 for _, green, blue in colours_near(page, pixel, 14))


def route_of(page, pane=1):
    return [row[1] for row in page.rows(f".pane:nth-child({pane}) .steps")]
