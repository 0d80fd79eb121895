"""The guided rule's votes and prices at a departure time, as docs/internals/costs.md has them."""

import math
from collections import defaultdict
from typing import NamedTuple

from .estimates import estimate_actions
from .learning import hour_of_week
from .prediction import Departure, KnownAction, Prediction, Scale, trial_is_open, trial_price
from .situation import outcome_counts, tries_by_action

MINUTE_US = 60_000_000
IMITATION_DISCOUNT = 0.001
RANDOM_LOSS_IN_TYPICAL_STEPS = 100


class Quote(NamedTuple):
    """For one passage, before any vote."""

    price: float
    seconds: float
    tries: float
    # That a try moves on.
    chance: float
    # None where the counts alone set the price.
    prediction: Prediction = None


def count_returns(episode):
    """For each untimed step, whether it came back to where an untimed one had just left."""
    for index, attempt in enumerate(episode.tries):
        if attempt.milliseconds is None:
            before = episode.tries[max(index - 7, 0) : index]
            left = {each.action.node for each in before if each.milliseconds is None}
            yield attempt.end in left - {attempt.action.node}


class Prices:
    def __init__(self, situation):
        self.situation = situation
        self.memory = situation.memory
        self.estimates = estimate_actions(situation)
        self.known = {
            action: KnownAction(estimate.summary, *situation.layout.survey(action))
            for action, estimate in self.estimates.items()
        }
        self.scale = Scale(self.known.values())
        time_us = situation.depart_us // MINUTE_US * MINUTE_US
        self.departure = Departure(
            time_us, hour_of_week(time_us, self.memory.time_zone), self.scale
        )
        self.knows_seconds = self.scale.is_in_seconds
        self.is_random = self._is_random()
        self.quotes = {a: self._quote(a) for a, each in self.estimates.items() if each.onward}
        self.delays = defaultdict(float)
        for extra in situation.request.extra_seconds:
            for action, end in situation.named_moves(extra):
                if action in self.quotes:
                    onward = self.estimates[action].onward
                    self.delays[action] += extra.seconds * onward.get(end, 0) / sum(onward.values())
        self.votes, self.factors = {}, {}
        by_node = defaultdict(list)
        for action in self.estimates:
            by_node[action.node].append(action)
        for actions in by_node.values():
            self._count_votes(actions)

    def _is_random(self):
        returns = [each for episode in self.situation.active for each in count_returns(episode)]
        tries = slips = 0
        for action, attempts in tries_by_action(self.situation.active).items():
            if not self.estimates[action].summary.has_times:
                counts = outcome_counts(attempts)
                onward = [counts[end] for end in self.estimates[action].onward]
                tries += len(attempts)
                slips += len(attempts) - max(onward, default=0)
        return sum(returns) > 0.06 * len(returns) or slips > 0.1 * tries

    def _quote(self, action):
        estimate, known = self.estimates[action], self.known[action]
        summary = estimate.summary
        if self.is_random and not summary.has_times:
            guess, onward = self.scale.guess(known), sum(estimate.onward.values())
            penalty = RANDOM_LOSS_IN_TYPICAL_STEPS * self.scale.typical_step * estimate.lost
            tries = 1 / (estimate.lost + onward)
            return Quote((guess + penalty) / onward, tries * guess, tries, onward)
        prediction = Prediction(known, self.known.get(self.memory.reverse(action)), self.departure)
        repeats = summary.unforgiven_failures / max(summary.successes, 1)
        repeats *= summary.give_ups / max(summary.failures, 1)
        return Quote(
            prediction.price,
            prediction.seconds + repeats * (summary.failure_seconds or prediction.parts["usual"]),
            summary.tries_to_succeed + repeats,
            prediction.chance / summary.tries_to_succeed,
            prediction,
        )

    def reached_after(self, action, targets, episodes, relied_on=None):
        """`relied_on` is an outcome that counts in place of the successes."""

        def counts(attempt):
            if attempt.action != action:
                return False
            return attempt.end == relied_on if relied_on else not self.memory.failed(*attempt[:2])

        def reaches(episode):
            on_the_way = False
            for attempt in episode.tries:
                on_the_way = on_the_way or counts(attempt)
                on_the_way = on_the_way and not self.situation.closures.bars(attempt)
                if on_the_way and attempt.end in targets:
                    return True
                on_the_way = on_the_way and attempt.end != action.node
            return False

        return [each for each in episodes if action in each.actions and reaches(each)]

    def _is_priced_by_vote(self, action):
        known = self.known[action]
        is_surveyed = known.length or known.least_seconds
        return not known.summary.has_times and not (is_surveyed and self.scale.is_measured)

    def _count_votes(self, actions):
        situation = self.situation
        unvetoed = [action for action in actions if action in situation.open_tries]

        def count(episodes):
            return {a: len(self.reached_after(a, situation.goals, episodes)) for a in actions}

        votes = count(situation.favoured)
        by_preference = any(votes[action] for action in unvetoed)
        votes = votes if by_preference else count(situation.active)
        self.votes |= votes
        total = sum(votes[action] for action in unvetoed)
        tries = {action: max(self.estimates[action].tries, 1) for action in actions}
        surprises = {
            action: math.log((total + 1) / (votes[action] + tries[action] / sum(tries.values())))
            for action in unvetoed
        }
        for action, surprise in surprises.items():
            factor = 1
            if self._is_priced_by_vote(action):
                if not self.is_random and not self.scale.is_in_seconds:
                    factor = 1 / math.sqrt(total + 1) + surprise
                elif not self.is_random and total:
                    factor = 1 + surprise - min(surprises.values())
                if by_preference and not votes[action]:
                    factor += 10 * math.log(1 + total / 3)
            if situation.imitates and by_preference and votes[action]:
                factor *= IMITATION_DISCOUNT
            self.factors[action] = factor

    def price_list(self, price=lambda action, quote: quote.price, with_delays=True):
        return {
            action: self.factors[action] * price(action, quote) + with_delays * self.delays[action]
            for action, quote in self.quotes.items()
            if action in self.factors
        }

    def trial_price_list(self):
        """None unless a trial is open for this request."""
        imprints = self.memory.imprints
        starts_us = sorted(each.start_time_us for each in self.memory.episodes)
        if self.situation.request.no_trial or self.situation.imitates:
            return None

        def price(action, quote):
            known = self.known[action]
            if not quote.prediction or not (self.scale.is_measured or known.summary.failures):
                return quote.price
            return trial_price(known, quote.prediction, self.scale, imprints, starts_us)

        is_open = trial_is_open(imprints, starts_us, self.departure.time_us)
        return self.price_list(price) if is_open else None
