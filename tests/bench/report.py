"""Collects figures, and prints them as Markdown."""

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


def against(ours, theirs):
    return f"{duration(ours)}, {ratio(ours / theirs)}"


class Report:
    def __init__(self):
        self.figures = defaultdict(dict)
        self.tables = defaultdict(list)

    def note(self, measure, workload, text, met=None):
        """A cell of the main table. `met` says whether it meets the measure's target."""
        self.figures[measure][str(workload)] = text if met is None or met else f"**{text}**"
        print(f"{measure}: {workload}: {text}", file=sys.stderr, flush=True)

    def add(self, title, cells, met=None):
        """A row of another table. `cells` maps headings to texts."""
        if met is not None:
            cells = {**cells, "Target": "met" if met else "**missed**"}
        self.tables[title].append(cells)
        print(f"{title}: {' | '.join(cells.values())}", file=sys.stderr, flush=True)

    def __str__(self):
        workloads = list(dict.fromkeys(name for row in self.figures.values() for name in row))
        rows = [
            [measure, *(row.get(name, "") for name in workloads)]
            for measure, row in self.figures.items()
        ]
        lines = [markdown_table(["Measure (target)", *workloads], rows), ""] if rows else []
        for title, rows in self.tables.items():
            headings = list(dict.fromkeys(heading for row in rows for heading in row))
            cells = [[row.get(heading, "") for heading in headings] for row in rows]
            lines += [f"### {title}", "", markdown_table(headings, cells), ""]
        return "\n".join(lines)
