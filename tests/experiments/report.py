"""Collects the table, the verdicts and the plots of a run."""

import contextlib

import matplotlib.style
import numpy as np
import scipy.stats
from matplotlib.figure import Figure

from harness.tables import markdown_table

COLUMNS = ("Task", "Paper", "Published rule", "arrive", "Default", "arrive", "Optimum")
PUBLISHED_COLOUR, VARIANT_COLOUR, DEFAULT_COLOUR, BASELINE_COLOUR = (
    "#d55e00",
    "#009e73",
    "#0072b2",
    "#777777",
)
PLOT_STYLE = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.markersize": 4,
}


def percent(share):
    """Only a full share reads 100%."""
    return "100%" if share > 1 - 1e-9 else f"{min(share, 0.9999):.2%}"


class Report:
    def __init__(self, plot_directory):
        self.rows = []
        self.missed = []
        self._plot_directory = plot_directory

    def row(self, task, paper, published, default, optimum):
        """`published` and `default` print as their result and have an `arrival`."""
        arrivals = [(result, percent(result.arrival)) for result in (published, default)]
        self.rows.append((task, paper, *arrivals[0], *arrivals[1], optimum))

    def table(self, columns, rows):
        print(f"\n{markdown_table(columns, rows)}\n", flush=True)

    def target(self, is_met, text):
        print(f"  {'met' if is_met else 'MISSED'}: {text}", flush=True)
        if not is_met:
            self.missed.append(text)

    def target_within_noise(self, what, paper, runs, form=".4f", paper_runs=1):
        """Both our mean and the paper's carry sampling error, which our runs estimate."""
        mean = np.mean(runs)
        error = np.std(runs, ddof=1) * np.sqrt(1 / len(runs) + 1 / paper_runs)
        noise = scipy.stats.t.ppf(0.975, len(runs) - 1) * error
        self.target(
            abs(mean - paper) <= noise,
            f"{what}: {mean:{form}} against the paper's {paper:{form}}, noise ±{noise:{form}}",
        )

    def target_half_the_excess(self, what, published, default):
        self.target(
            default.certain == 1 and default.excess <= published.excess / 2,
            f"{what}: on a tenth of the episodes the default always arrives"
            f" ({percent(default.certain)}) with at most half the excess"
            f" ({default.excess:+.2%} against {published.excess:+.2%})",
        )

    @contextlib.contextmanager
    def plot(self, name, panels):
        with matplotlib.style.context(PLOT_STYLE):
            figure = Figure(figsize=(3.6 * panels, 3.4), layout="constrained")
            yield figure.subplots(1, panels)
            self._plot_directory.mkdir(parents=True, exist_ok=True)
            figure.savefig(self._plot_directory / f"{name}.png", dpi=90)
