"""The command line of enad-bag."""

import argparse
import csv
import math
import signal
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from ._bag import NANOSECONDS, BadBag, open_bag
from ._sources import Pose, Request, choose_source


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="enad-bag",
        description="Writes a robot's poses in a ROS bag as CSV.",
        epilog="Example: enad-bag monday.bag --robot cart7 | enactl import -",
    )
    parser.add_argument(
        "bags",
        metavar="BAG",
        nargs="+",
        type=Path,
        help="a .bag, .mcap or .db3 file or a ROS 2 folder; several are parts of one recording",
    )
    parser.add_argument("--topic", help="the topic of poses, odometry or tf to read")
    parser.add_argument("--frame", help="the frame of the site map (default: map)")
    parser.add_argument("--child-frame", help="the robot's frame in tf (default: base_link)")
    parser.add_argument("--robot", help="the robot's name, for a column of its own")
    return parser.parse_args()


def complain(text: str) -> None:
    """Names in a bag are other people's text, and must not steer the terminal."""
    shown = (each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text)
    print("enad-bag:", "".join(shown), file=sys.stderr)


def write_poses(poses: Iterable[Pose], robot: str | None) -> None:
    table = csv.writer(sys.stdout, lineterminator="\n")
    written = skipped = 0
    for time, x, y in poses:
        if not (math.isfinite(x) and math.isfinite(y)):
            skipped += 1
            continue
        if not written:
            table.writerow(["time", "x", "y", *(["robot"] if robot else [])])
        seconds = "%d.%09d" % divmod(time, NANOSECONDS)
        table.writerow([seconds, f"{x:.4f}", f"{y:.4f}", *([robot] if robot else [])])
        written += 1
    if skipped:
        complain(f"poses that are not numbers were left out: {skipped}")
    if not written:
        raise BadBag("it gives no pose")


def main() -> int:
    arguments = parse_arguments()
    if not find_spec("rosbags"):
        complain("the rosbags library is missing: install it, or this package as 'enad[bag]'")
        return 1
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        with open_bag(arguments.bags) as bag:
            source = choose_source(
                bag, Request(arguments.topic, arguments.frame, arguments.child_frame)
            )
            complain(f"reading {source.description}")
            write_poses(source.poses, arguments.robot)
    except BadBag as error:
        complain(f"{', '.join(map(str, arguments.bags))}: {error}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
