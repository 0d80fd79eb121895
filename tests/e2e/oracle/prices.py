"""The guided rule's votes and prices: steps 1 to 3, and how `prefer` changes them."""

import math
import statistics

from .estimates import estimate_actions


class Prices:
    def __init__(self, situation):
        self.situation = situation
        self.estimates = estimate_actions(situation)
        means = [estimate.mean for estimate in self.estimates.values() if estimate.times]
        self.is_timed = bool(means)
        self.typical_step = statistics.fmean(means) if means else 1
        self.voters = {}
        self.price = {}
        for node in {action.node for action in self.estimates}:
            self._price_node(node)

    def mean_seconds(self, action):
        return self.estimates[action].mean or self.typical_step

    def reached_after(self, action, targets, episodes):
        return [each for each in episodes if self._reaches(each, action, targets)]

    def _reaches(self, episode, action, targets):
        on_the_way = False
        for attempt in episode.tries:
            on_the_way = on_the_way or attempt.action == action
            if (
                attempt.end in self.situation.closed
                or attempt.action in self.situation.avoided_actions
            ):
                on_the_way = False
            if on_the_way and attempt.end in targets:
                return True
        return False

    def _price_node(self, node):
        actions = [action for action in self.estimates if action.node == node]
        unvetoed = [action for action in actions if action in self.situation.open_tries]
        goals = self.situation.goals
        by_preference = any(
            self.reached_after(each, goals, self.situation.preferred) for each in unvetoed
        )
        electorate = self.situation.preferred if by_preference else self.situation.active
        for action in actions:
            self.voters[action] = self.reached_after(action, goals, electorate)
        has_habits = all(self.estimates[action].is_sure for action in unvetoed)
        top = max((len(self.voters[action]) for action in unvetoed), default=0)
        for action in unvetoed:
            estimate = self.estimates[action]
            caution = 1 + 0.5 / math.sqrt(estimate.sample_size)
            self.price[action] = self.mean_seconds(action) * caution
            vote = len(self.voters[action])
            is_outvoted = top - vote > 2 * math.sqrt(top + vote + 1) or (by_preference and not vote)
            if has_habits and not estimate.times and is_outvoted:
                self.price[action] *= 1 + 10 * math.log((top + 3) / (vote + 3))
