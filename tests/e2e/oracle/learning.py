"""What one action's passages say of its time and its failures, by docs/internals/costs.md."""

import itertools
import statistics
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

HOUR_US = 3_600_000_000
STALL_RATIO = 12
SLOTS = range(48)
PRIOR_SIGHTINGS = 0.101


class Passage(NamedTuple):
    time_us: int
    # 0 if untimed.
    seconds: float
    tries: int
    hour_of_week: int
    # "moved on", "gave up" or "lost".
    ending: str = "moved on"

    @property
    def moved_on(self) -> bool:
        return self.ending == "moved on"

    @property
    def failed(self) -> bool:
        return not self.moved_on or self.tries > 32


def single(value: float) -> float:
    """The daemon keeps some values in single precision, which can decide a near tie."""
    return struct.unpack("f", struct.pack("f", value))[0]


def hours_between(earlier_us: int, later_us: int) -> float:
    return (later_us - earlier_us) / HOUR_US


def hour_of_week(time_us: int, zone: str = "UTC") -> int:
    """From Monday's midnight."""
    time = datetime.fromtimestamp(time_us // 1_000_000, ZoneInfo(zone))
    return 24 * time.weekday() + time.hour


def sample_of(oldest_first: Sequence[tuple[int, Passage]]) -> list[Passage]:
    """From passages that come with the starts of their episodes."""
    kept: list[tuple[int, Passage]] = []
    for start_us, passage in reversed(oldest_first):
        period = HOUR_US if len(kept) < 224 else 24 * HOUR_US
        if len(kept) < 64 or int(start_us / period) != int(kept[-1][0] / period):
            kept.append((start_us, passage))
    return sorted((passage for _, passage in kept[:256][::-1]), key=lambda each: each.time_us)


def slot_of(hour_of_week: int) -> int:
    return hour_of_week % 24 + 24 * (hour_of_week >= 120)


def sightings_of(values: Sequence[tuple[Passage, float]]) -> list[list[float]]:
    """By slot, the value of the last passage of each hour."""
    sightings: list[list[float]] = [[] for _ in SLOTS]
    for (passage, value), later in itertools.zip_longest(values, [each for each, _ in values[1:]]):
        if not (
            later
            and later.hour_of_week == passage.hour_of_week
            and later.time_us - passage.time_us < HOUR_US
        ):
            sightings[slot_of(passage.hour_of_week)].append(value)
    return sightings


def repeated_mean(values: list[float]) -> float:
    products = sum(a * b for a, b in itertools.permutations(values, 2))
    if products <= 0:
        return 0
    return statistics.fmean(values) * products / ((len(values) - 1) * sum(x * x for x in values))


def rhythm_of(sightings: list[list[float]]) -> list[float]:
    means = [repeated_mean(values) for values in sightings]
    table = []
    for slot in SLOTS:
        related = [slot // 24 * 24 + (slot + step) % 24 for step in (-1, 1)]
        related += [] if sightings[slot] else [(slot + 24) % 48]
        weights = {other: min(len(sightings[other]), 2) / 4 for other in related}
        weights[slot] = len(sightings[slot])
        total = sum(weight * means[each] for each, weight in weights.items())
        table.append(int(16 * total / (sum(weights.values()) + PRIOR_SIGHTINGS)) / 16)
    return table if max(map(abs, table)) >= 3 / 16 else [0] * len(SLOTS)


@dataclass
class Timing:
    usual: float = 0
    quickest: float = 0
    last_us: int = 0
    days_delay: float = 0
    now_delay: float = 0
    is_in_spell: bool = False
    spell_hours: float = 0
    sightings: int = 0
    rhythm: list[float] = field(default_factory=lambda: [0] * len(SLOTS))


class Reading(NamedTuple):
    passage: Passage
    ratio: float
    gap_hours: float


class Spell(NamedTuple):
    # 1 if slow, -1 if quick and 0 if ordinary.
    side: int
    readings: list[Reading]

    @property
    def hours(self) -> float:
        return hours_between(self.readings[0].passage.time_us, self.readings[-1].passage.time_us)


def readings_of(passages: Sequence[Passage], median: float) -> list[Reading]:
    is_long = [passage.seconds / median > STALL_RATIO for passage in passages]
    kept = [p for p, long, was in zip(passages, is_long, [False, *is_long]) if was or not long]
    return [
        Reading(passage, passage.seconds / median, hours_between(before.time_us, passage.time_us))
        for before, passage in zip([kept[0], *kept], kept)
    ]


def spells_of(readings: list[Reading]) -> list[Spell]:
    changes = [min(abs(a.ratio - b.ratio), 0.7) for a, b in itertools.pairwise(readings)]
    band = max(1 + 2.97 * statistics.fmean(changes + [0.25] * 4), 1.2)
    runs = itertools.groupby(readings, lambda each: (each.ratio > band) - (each.ratio < 1 / band))
    return [Spell(side, list(run)) for side, run in runs]


def running_level(readings: Iterable[Reading], passages: int, follows_gaps: bool) -> float:
    level = 0.0
    for count, (_, ratio, gap) in enumerate(readings, 1):
        share = max(1 / min(count, passages), follows_gaps * gap / (gap + 72))
        level += share * (ratio - level)
    return level


def timing_of(passages: Sequence[Passage]) -> Timing:
    median = statistics.median_low(passage.seconds for passage in passages)
    readings = readings_of(passages, median)
    spells = spells_of(readings)
    ordinary = [each for spell in spells if not spell.side for each in spell.readings]
    ordinary_mean = statistics.fmean(each.ratio for each in ordinary)
    typical = [
        (each.passage, min(each.ratio, 8), min(3 / len(spell.readings), 1) if spell.side else 1)
        for spell in spells
        if not spell.side or spell.hours <= 6
        for each in spell.readings
    ]
    sightings = sightings_of([(p, min(ratio / ordinary_mean, 8) - 1) for p, ratio, _ in typical])
    rhythm = rhythm_of(sightings)

    def factor(passage: Passage) -> float:
        return 1 + rhythm[slot_of(passage.hour_of_week)]

    usual = sum(weight * min(ratio, 3 * factor(p)) for p, ratio, weight in typical)
    usual /= sum(weight * factor(p) for p, _, weight in typical)
    now = days = running_level(ordinary, 24, follows_gaps=True) / ordinary_mean
    spell, last = spells[-1], readings[-1].passage
    if spell.side:
        now = running_level(spell.readings, 3, follows_gaps=False) / factor(last) / usual
        odds = (spell.hours / 2.5) ** 2 + spell.readings[0].gap_hours / (
            72 if spell.side > 0 else 6
        )
        days += odds / (1 + odds) * (now - days)
    return Timing(
        usual=usual * median,
        quickest=min(passage.seconds for passage in passages),
        last_us=last.time_us,
        days_delay=single(days - 1),
        now_delay=single(now - days),
        is_in_spell=spell.side != 0,
        spell_hours=single(spell.hours) if spell.side else 0,
        sightings=sum(map(len, sightings)),
        rhythm=rhythm,
    )


def mean_or_zero(values: list[float]) -> float:
    return single(max(statistics.fmean(values), 0)) if values else 0


class Summary:
    """Of a sample, oldest first."""

    def __init__(self, sample: Sequence[Passage] = (), on_map: bool = False) -> None:
        self.passages = len(sample)
        self.last_us = sample[-1].time_us if sample else 0
        self.failures = sum(each.failed for each in sample)
        self.successes = self.passages - self.failures
        self.losses = sum(each.ending == "lost" for each in sample)
        self.give_ups = sum(each.ending == "gave up" for each in sample)
        self.failure_seconds = mean_or_zero([p.seconds for p in sample if p.failed and p.seconds])
        self.failure_rhythm = rhythm_of(sightings_of([(each, each.failed) for each in sample]))
        self.learn_times([each for each in sample if each.moved_on])
        self.learn_unforgiven_failures(sample, on_map)
        self.learn_blockage(sample)
        self.has_times = any(each.seconds for each in sample)
        self.tries_to_succeed = statistics.fmean([p.tries for p in sample if not p.failed] or [1])

    def learn_times(self, moves: list[Passage]) -> None:
        timed = [each for each in moves if each.seconds]
        if not timed:
            self.timing = Timing()
            self.retries = mean_or_zero([0 if each.failed else each.tries - 1 for each in moves])
            self.wait_seconds = 0.0
            return
        fewest = min(each.tries for each in timed)
        self.timing = timing_of([each for each in timed if each.tries == fewest])
        usual = self.timing.usual
        self.retries = mean_or_zero(
            [
                (min(p.seconds, p.tries * STALL_RATIO * usual) - usual) * (fewest < p.tries <= 32)
                for p in timed
            ]
        )
        self.wait_seconds = mean_or_zero(
            [(p.seconds - usual) * (p.tries > max(fewest, 32)) for p in timed]
        )

    def learn_unforgiven_failures(self, sample: Sequence[Passage], on_map: bool) -> None:
        incidents = [
            sum(self.failure_rhythm[slot_of(each.hour_of_week)] < 0.5 for each in run)
            for failed, run in itertools.groupby(sample, lambda each: each.failed)
            if failed
        ]
        forgiven = min(self.successes // 4 + on_map, 2)
        self.unforgiven_failures = sum(sorted(incidents, reverse=True)[forgiven:])

    def learn_blockage(self, sample: Sequence[Passage]) -> None:
        run = list(itertools.takewhile(lambda each: not each.moved_on, reversed(sample)))
        slips = sum(
            not first.moved_on and then.moved_on and then.time_us - first.time_us < HOUR_US / 6
            for first, then in itertools.pairwise(sample)
        )
        self.is_blocked = (slips / max(self.successes, 1)) ** len(run) < 0.02
        self.blocked_hours = (
            single(hours_between(run[-1].time_us, self.last_us)) if self.is_blocked else 0
        )
