"""The guided rule's votes and prices: steps 1 to 3, and `prefer`."""

import math
import statistics

from .situation import outcome_counts, tries_by_action

MIN_MEAN_SECONDS = 0.001
MIN_PREFERRED_TRIES = 3


class Estimate:
    """What some tries say about one action."""

    def __init__(self, tries):
        self.tries = tries
        self.chances = {end: count / len(tries) for end, count in outcome_counts(tries).items()}
        self.times = [each.milliseconds / 1000 for each in tries if each.milliseconds is not None]
        self.mean = max(statistics.fmean(self.times), MIN_MEAN_SECONDS) if self.times else None

    @property
    def is_sure(self):
        return len(self.chances) == 1

    @property
    def variance_of_mean(self):
        return statistics.variance(self.times) / len(self.times) if len(self.times) > 1 else 0


class Prices:
    def __init__(self, situation):
        self.situation = situation
        prefer = situation.request.context.prefer
        self.preferred = [each for each in situation.active if prefer and each.tags >= set(prefer)]
        self.preferred_tries = tries_by_action(self.preferred)
        self.estimates = {
            action: Estimate(self.preferred_tries[action] if self.is_preferred(action) else tries)
            for action, tries in situation.active_tries.items()
        }
        means = [estimate.mean for estimate in self.estimates.values() if estimate.times]
        self.is_timed = bool(means)
        self.typical_step = statistics.fmean(means) if means else 1
        self.voters = {}
        self.price = {}
        for node in {action.node for action in self.estimates}:
            self._price_node(node)

    def is_preferred(self, action):
        """Whether the action's times and outcomes come from the preferred episodes alone."""
        needed = min(MIN_PREFERRED_TRIES, len(self.situation.active_tries[action]))
        return len(self.preferred_tries.get(action, [])) >= needed

    def mean_seconds(self, action):
        return self.estimates[action].mean or self.typical_step

    def reached_after(self, action, targets, episodes):
        return [each for each in episodes if self._reaches(each, action, targets)]

    def _reaches(self, episode, action, targets):
        on_the_way = False
        for attempt in episode.tries:
            on_the_way = on_the_way or attempt.action == action
            enters_closed = attempt.end in self.situation.closed - {attempt.action.node}
            if enters_closed or attempt.action in self.situation.avoided_actions:
                on_the_way = False
            if on_the_way and attempt.end in targets:
                return True
        return False

    def _price_node(self, node):
        actions = [action for action in self.estimates if action.node == node]
        unvetoed = [action for action in actions if action in self.situation.open_tries]
        goals = self.situation.goals
        by_preference = any(self.reached_after(each, goals, self.preferred) for each in unvetoed)
        electorate = self.preferred if by_preference else self.situation.active
        for action in actions:
            self.voters[action] = self.reached_after(action, goals, electorate)
        has_habits = all(self.estimates[action].is_sure for action in unvetoed)
        top = max((len(self.voters[action]) for action in unvetoed), default=0)
        for action in unvetoed:
            estimate = self.estimates[action]
            count = len(estimate.times or estimate.tries)
            self.price[action] = self.mean_seconds(action) * (1 + 0.5 / math.sqrt(count))
            vote = len(self.voters[action])
            is_outvoted = top - vote > 2 * math.sqrt(top + vote + 1) or (by_preference and not vote)
            if has_habits and not estimate.times and is_outvoted:
                self.price[action] *= 1 + 10 * math.log((top + 3) / (vote + 3))
