"""What the episodes say about each action's time and outcomes."""

import statistics

from .situation import outcome_counts, tries_by_action

MIN_MEAN_SECONDS = 0.001
MIN_PREFERRED_TRIES = 3


def seconds_of(tries):
    return [each.milliseconds / 1000 for each in tries if each.milliseconds is not None]


class Estimate:
    def __init__(self, active, preferred):
        if len(preferred) < min(MIN_PREFERRED_TRIES, len(active)):
            preferred = []
        self.counts = outcome_counts(active)
        preferred_counts = outcome_counts(preferred)
        self.chances = {
            end: (preferred_counts[end] + count / len(active)) / (len(preferred) + 1)
            for end, count in self.counts.items()
        }
        self.times = seconds_of(preferred) or seconds_of(active)
        self.is_preferred = bool(preferred) and self.times == seconds_of(preferred)
        self.sample_size = len(self.times or preferred or active)
        self.mean = max(statistics.fmean(self.times), MIN_MEAN_SECONDS) if self.times else None

    @property
    def is_sure(self):
        return len(self.chances) == 1

    @property
    def variance_of_mean(self):
        return statistics.variance(self.times) / len(self.times) if len(self.times) > 1 else 0


def estimate_actions(situation):
    preferred = tries_by_action(situation.preferred)
    return {
        action: Estimate(tries, preferred.get(action, []))
        for action, tries in situation.active_tries.items()
    }
