"""An action's price, time and chance at a departure, and trials, by docs/internals/costs.md."""

import math
import statistics
from collections.abc import Collection, Sequence
from typing import NamedTuple

from .learning import STALL_RATIO, Summary, Timing, hours_between, slot_of

OWN_ERROR = 0.03
REVERSE_ERROR = 0.2
TRIAL_PERIOD = 101


class KnownAction(NamedTuple):
    summary: Summary = Summary()
    length: float = 0
    least_seconds: float = 0
    on_map: bool = False

    @property
    def is_discredited(self) -> bool:
        return not self.on_map and self.summary.successes <= 1 < self.summary.failures


class Scale:
    def __init__(self, actions: Collection[KnownAction]) -> None:
        timed = [each for each in actions if each.summary.timing.usual]
        steps = [each.summary.timing.usual for each in timed]
        paces = [each.summary.timing.usual / each.length for each in timed if each.length]
        lengths = [each.length for each in actions if each.length]
        stated = [each.least_seconds for each in actions if each.least_seconds and not each.length]
        self.is_in_seconds = bool(steps or lengths or stated)
        self.is_measured = bool(steps)
        self.typical_step = statistics.fmean(steps or lengths or stated or [1])
        self.seconds_a_metre = (
            statistics.geometric_mean(paces)
            if paces
            else self.typical_step / statistics.fmean(lengths or [self.typical_step])
        )

    def guess(self, action: KnownAction) -> float:
        return max(action.length * self.seconds_a_metre, action.least_seconds) or self.typical_step


class Departure(NamedTuple):
    time_us: int
    hour_of_week: int
    scale: Scale

    def weight(self, time_us: int, fade_hours: float, error: float) -> float:
        age = abs(hours_between(time_us, self.time_us)) / fade_hours
        return 1 / (error + age + age**2)


def blend(*news: tuple[float, float]) -> list[float]:
    """The terms of the mean of (value, weight) pairs and of a 0 that weighs 1."""
    return [value * weight / (1 + sum(each for _, each in news)) for value, weight in news]


def time_parts(
    summary: Summary, back: Timing, usual: float, departure: Departure
) -> dict[str, float]:
    own = summary.timing
    slot = slot_of(departure.hour_of_week)
    hour = blend((own.rhythm[slot], own.sightings), (back.rhythm[slot], back.sightings))
    was_fine_since = hours_between(own.last_us, back.last_us) <= back.spell_hours
    if own.usual and not own.is_in_spell and was_fine_since:
        back = Timing()

    def weight(timing: Timing, fade_hours: float, error: float) -> float:
        return departure.weight(timing.last_us, fade_hours, error) if timing.usual else 0

    sources = (own, OWN_ERROR), (back, REVERSE_ERROR)
    days = blend(*((t.days_delay, weight(t, 24 + t.spell_hours / 2, e)) for t, e in sources))
    now = blend(*((t.now_delay, weight(t, 0.7, e)) for t, e in sources))
    scale = usual * (1 + sum(hour)) * 0.95 / max(-sum(days + now), 0.95)
    if (delay := sum(days + now)) > 0:
        unhindered = min(summary.retries, (summary.tries_to_succeed - 1) * own.usual)
        scale += max(unhindered * (1 + delay) - summary.retries, 0) / delay
    return {
        "this hour": usual * hour[0],
        "these days": scale * days[0],
        "right now": scale * now[0],
        "reverse": usual * hour[1] + scale * (days[1] + now[1]),
    }


def blockage_odds(own: Summary, back: Summary, departure: Departure) -> float:
    was_tried_since = (
        own.passages and hours_between(own.last_us, back.last_us) <= back.blocked_hours
    )
    sources = [own] if was_tried_since and not own.is_blocked else [own, back]
    return max(
        each.is_blocked * departure.weight(each.last_us, 1.5 + each.blocked_hours / 2, OWN_ERROR)
        for each in sources
    )


def failure_cost(action: KnownAction, back: Summary, usual: float, step: float) -> float:
    if action.is_discredited:
        return 1000 * step
    source = action.summary if action.summary.failures else back
    steps = 1 + 30 * source.losses / max(source.failures, 1)
    return min(source.failure_seconds, STALL_RATIO * usual) + steps * step


class Prediction:
    def __init__(
        self, action: KnownAction, reverse: KnownAction | None, departure: Departure
    ) -> None:
        reverse = reverse or KnownAction()
        own, back, scale = action.summary, reverse.summary, departure.scale
        usual = own.timing.usual or scale.guess(action) * (
            back.timing.usual / scale.guess(reverse) or 1
        )
        self.parts = {"usual": usual + own.retries * (1 if own.timing.usual else usual)}
        self.parts |= time_parts(own, back.timing, usual, departure)
        self.seconds = math.fsum(self.parts.values()) + own.wait_seconds

        slot = slot_of(departure.hour_of_week)
        share = sum(blend(*((each.failure_rhythm[slot], each.passages) for each in (own, back))))
        successes = max(own.successes, 1)
        usual_odds, hour_odds = own.unforgiven_failures / successes, share / (1 - share)
        blocked_odds = blockage_odds(own, back, departure)
        cost = failure_cost(action, back, usual, scale.typical_step)
        self.parts |= {
            "usual failures": cost * usual_odds,
            "failures this hour": cost * max(hour_odds - usual_odds, 0),
            "blockage": cost * blocked_odds,
            "doubt": 0 if action.on_map or not scale.is_in_seconds else usual / 2 / successes,
        }
        self.price = math.fsum(self.parts.values())
        self.chance = 1 / (1 + max(own.failures / successes, hour_odds) + blocked_odds)


def trial_is_open(imprints: int, starts_us: Sequence[int], depart_us: int) -> bool:
    """From the episodes' starts, in ascending order."""
    is_due = bool(starts_us) and imprints % TRIAL_PERIOD == 0
    return is_due and abs(hours_between(starts_us[-1], depart_us)) <= 2


def trial_price(
    action: KnownAction,
    prediction: Prediction,
    scale: Scale,
    imprints: int,
    starts_us: Sequence[int],
) -> float:
    summary, price = action.summary, prediction.price
    if action.is_discredited:
        return price
    best = summary.timing.quickest or scale.guess(action)
    reach = math.gcd(imprints // TRIAL_PERIOD, 16)
    wait = max(reach * hours_between(starts_us[-64:][0], starts_us[-1]), summary.blocked_hours / 4)
    if not summary.passages or hours_between(summary.last_us, starts_us[-1]) >= wait:
        is_surveyed = action.length or action.least_seconds
        return min(price, best, scale.guess(action) if is_surveyed else best / reach)
    rhythm = max(prediction.parts["this hour"], 0) + prediction.parts["failures this hour"]
    return min(price, max(price - rhythm, best))
