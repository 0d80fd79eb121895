"""What the episodes say about each action's time and outcomes."""

import math

from .situation import outcome_counts, tries_by_action

MIN_MEAN_SECONDS = 0.001
MIN_PREFERRED_TRIES = 3
MIN_RELATIVE_SPREAD = 0.05
RECENT_TRIES = 32
EPISODES_TO_FORGIVE = 16


def times_of(tries):
    return [each.milliseconds for each in tries if each.milliseconds is not None]


def oldest_first(tries):
    return sorted(tries, key=lambda attempt: attempt.order)


def share_of_recent(difference, variance):
    return 1 - 9 * variance / difference**2 if difference**2 > 9 * variance else 0


def blend(usual, recent, share):
    return usual + share * (recent - usual)


def weight_of(times):
    return min(len(times), RECENT_TRIES)


def mean_and_variance(times):
    """In seconds, from whole milliseconds. The variance is that of the mean."""
    count, total = len(times), sum(times)
    squares = sum((count * each - total) ** 2 for each in times) / (1000 * count) ** 2
    return total / (1000 * count), squares / max(count - 1, 1) / weight_of(times)


def present_timing(times, recent_times):
    """The mean and its standard error."""
    mean, variance = mean_and_variance(times)
    recent_mean, recent_variance = mean_and_variance(
        recent_times if len(recent_times) > 1 else times
    )
    share = share_of_recent(recent_mean - mean, recent_variance)
    mean = max(blend(mean, recent_mean, share), MIN_MEAN_SECONDS)
    error = blend(math.sqrt(variance), math.sqrt(recent_variance), share)
    return mean, max(error, MIN_RELATIVE_SPREAD * mean / math.sqrt(weight_of(times)))


def present_chances(usual, recent_tries):
    counts = outcome_counts(recent_tries)
    pairs = {end: (chance, counts[end] / len(recent_tries)) for end, chance in usual.items()}
    share = max(
        share_of_recent(now - ever, max(now * (1 - now), ever * (1 - ever)) / len(recent_tries))
        for ever, now in pairs.values()
    )
    return {end: blend(*pair, share) for end, pair in pairs.items()}


class Estimate:
    def __init__(self, active, preferred, forgiven):
        def kept(tries):
            return [each for each in tries if each not in forgiven]

        latest = [kept(oldest_first(tries)[-RECENT_TRIES:]) for tries in (active, preferred)]
        active, preferred = kept(active), kept(preferred)
        real = [each for each in active if each.order]
        if len(preferred) < min(MIN_PREFERRED_TRIES, len(real)) or not real:
            preferred = []
        theirs = outcome_counts(preferred)
        self.chances = {
            end: (theirs[end] + count / len(real)) / (len(preferred) + 1)
            for end, count in outcome_counts(real).items()
        }
        self.is_preferred = bool(preferred and (times_of(preferred) or not times_of(real)))
        sample = preferred if self.is_preferred else real
        self.times = times_of(sample)
        self.caution = 1 + 0.5 / math.sqrt(len(self.times or sample) or 1)
        recent = []
        if len(self.times) > RECENT_TRIES:
            recent = latest[self.is_preferred]
            self.chances = present_chances(self.chances, recent)
        for assumed in set(active) - set(real):
            self.chances = {end: p * len(real) / len(active) for end, p in self.chances.items()}
            self.chances[assumed.end] = 1 / len(active)
        self.mean, self.standard_error = (
            present_timing(self.times, times_of(recent)) if self.times else (None, 0)
        )

    @property
    def is_sure(self):
        return len(self.chances) == 1


def forgiven_failures(situation):
    forgiven = set()
    for action, tries in situation.estimated_tries.items():
        failures = [each for each in tries if each.end in (None, action.node)]
        if len(failures) == 1 and len(tries) > 1:
            newer = [each for each in situation.active if each.recency > failures[0].order[0]]
            left = [e for e in newer if any(each.node == action.node for each in e.actions)]
            if len(left) >= EPISODES_TO_FORGIVE:
                forgiven.add(failures[0])
    return forgiven


def estimate_actions(situation, forgiven=()):
    preferred = tries_by_action(situation.preferred)
    preferred |= situation.legal_tries(situation.preferred, with_untravelled=False)
    return {
        action: Estimate(tries, preferred.get(action, []), forgiven)
        for action, tries in situation.estimated_tries.items()
    }
