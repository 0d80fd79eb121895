"""The guided rule's votes and prices: steps 1 to 3, and what changes them."""

import math
import statistics

from .estimates import estimate_actions, forgiven_failures

IMITATION_DISCOUNT = 0.001


class Prices:
    def __init__(self, situation):
        self.situation = situation
        self.layout = situation.layout
        # Expectations count every try. Prices leave out a lone failure of long ago.
        self.observed = estimate_actions(situation)
        forgiven = forgiven_failures(situation)
        self.estimates = estimate_actions(situation, forgiven) if forgiven else self.observed
        means = {action: each.mean for action, each in self.estimates.items() if each.times}
        mean_length = self.layout.mean_length()
        self.knows_seconds = bool(means or mean_length)
        self.typical_step = statistics.fmean(means.values()) if means else mean_length or 1
        paced = [a for a in means if self.layout.length(a) and not self.layout.gives_seconds(a)]
        self.has_measured_speed = bool(paced)
        if paced:
            # Lengths count in whole micrometres.
            metres = sum(round(self.layout.length(action), 6) for action in paced)
            self.speed = metres / sum(map(means.get, paced))
        else:
            self.speed = (mean_length or 1) / self.typical_step
        self.voters = {}
        self.price = {}
        for node in {action.node for action in self.estimates}:
            self._price_node(node)

    def mean_seconds(self, action, estimates):
        assumed = self.layout.assumed_seconds(action, self.speed)
        return estimates[action].mean or assumed or self.typical_step

    def reached_after(self, action, targets, episodes):
        return [e for e in episodes if action in e.actions and self._reaches(e, action, targets)]

    def _reaches(self, episode, action, targets):
        on_the_way = False
        for attempt in episode.tries:
            on_the_way = on_the_way or attempt.action == action
            on_the_way = on_the_way and not self.situation.closures.bars(attempt)
            if on_the_way and attempt.end in targets:
                return True
        return False

    def is_timed_or_paced(self, action):
        is_paced = self.has_measured_speed and self.layout.assumed_seconds(action, self.speed)
        return self.estimates[action].times or is_paced

    def _price_node(self, node):
        situation = self.situation
        actions = [action for action in self.estimates if action.node == node]
        unvetoed = [action for action in actions if action in situation.open_tries]
        by_preference = any(
            self.reached_after(each, situation.goals, situation.favoured) for each in unvetoed
        )
        electorate = situation.favoured if by_preference else situation.active
        for action in actions:
            self.voters[action] = self.reached_after(action, situation.goals, electorate)
        has_habits = all(self.estimates[action].is_sure for action in unvetoed)
        top = max((len(self.voters[action]) for action in unvetoed), default=0)
        for action in unvetoed:
            price = self.mean_seconds(action, self.estimates) * self.estimates[action].caution
            vote = len(self.voters[action])
            is_outvoted = top - vote > 2 * math.sqrt(top + vote + 1) or (by_preference and not vote)
            if has_habits and is_outvoted and not self.is_timed_or_paced(action):
                price *= 1 + 10 * math.log((top + 3) / (vote + 3))
            if situation.imitates and by_preference and vote:
                price *= IMITATION_DISCOUNT
            self.price[action] = price
