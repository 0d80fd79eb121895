"""Collects rows, and prints them as Markdown tables."""

import sys
from collections import defaultdict

from harness.tables import markdown_table


def duration(seconds):
    for unit, scale in ("s", 1), ("ms", 1e-3), ("µs", 1e-6):
        if seconds >= scale or unit == "µs":
            value = seconds / scale
            return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def ratio(value):
    return f"{value:,.0f}x" if value >= 100 else f"{value:.3g}x"


class Report:
    def __init__(self):
        self.tables = defaultdict(list)

    def add(self, title, cells, met=None):
        """`cells` maps headings to texts. `met` says whether the row meets the title's target."""
        if met is not None:
            cells = {**cells, "Target": "met" if met else "**missed**"}
        self.tables[title].append(cells)
        print(f"{title}: {' | '.join(cells.values())}", file=sys.stderr, flush=True)

    def __str__(self):
        lines = []
        for title, rows in self.tables.items():
            headings = list(dict.fromkeys(heading for row in rows for heading in row))
            cells = [[row.get(heading, "") for heading in headings] for row in rows]
            lines += [f"### {title}", "", markdown_table(headings, cells), ""]
        return "\n".join(lines)
