"""Three ways between S and G, driven both ways for weeks, with rush hours, jams and shut doors."""

from harness import pb

from .learning import HOUR_US, hour_of_week
from .prices import MINUTE_US

WAYS = "abc"
CONTEXTS = [{}, {"prefer": ["day"]}, {"prefer": ["day", "loaded"]}, {"none": ["wet"]}]


class Corridors:
    def __init__(self, site):
        self.site, self.random = site, site.random
        self.seconds = {way: self.random.uniform(8, 12) for way in WAYS}
        self.failure_chances = dict.fromkeys(WAYS, 0)
        self.rush_hours = {way: self.random.sample(range(24), 4) for way in WAYS}
        self.shut_hours = {way: self.random.sample(range(24), 2) for way in WAYS}
        self.first_us = self.now_us = 10**15
        self.longest_gap_us = self.random.choice([5 * MINUTE_US, HOUR_US, 4 * HOUR_US])

    def site_map(self):
        pairs = [pair for way in WAYS for end in "SG" for pair in [(end, way), (way, end)]]
        return pb.SiteMap(
            nodes=[{"name": name} for name in "SG" + WAYS],
            edges=[
                {"from_node": start, "to_node": end, "length": self.random.uniform(5, 15)}
                for start, end in pairs
            ],
        )

    def next_runs(self, count):
        """One way may fall out of use, so that a trial has something to try."""
        ways = self.random.choice(["aaaaaabbc", "aaaaab", "a"])
        return [self._run(self.random.choice(ways)) for _ in range(count)]

    def requests(self):
        window = {"since_us": (self.first_us + self.now_us) // 2}
        for context in [*CONTEXTS, window]:
            start, goal = self.random.sample("SG", 2)
            hours = self.random.choice([0.1, 1, 30, -30]) * self.random.random()
            depart_us = self.now_us + round(hours * HOUR_US)
            yield pb.PlanStepRequest(
                node=start, goals=[goal], context=context, depart_us=depart_us, want_route=True
            )

    def _run(self, way):
        chance = self.site.chance
        self.now_us += self.random.randrange(self.longest_gap_us)
        if chance(0.04):
            self.seconds[way] = self.random.choice([3, 10, 10, 10, 25, 200])
            self.failure_chances[way] = self.random.choice([0, 0, 0, 0.05, 0.9])
        hour = hour_of_week(self.now_us) % 24
        start, goal = ("S", "G") if chance(0.85) else ("G", "S")
        nodes, actions = [start, way, goal], [way, goal]
        if hour in self.shut_hours[way] or chance(self.failure_chances[way]):
            retries = self.random.choice([1, 2, 40])
            nodes, actions = self.random.choice(
                [
                    ([start] * retries + nodes, [way] * retries + actions),
                    ([start, start], [way]),
                    ([start], [way]),
                ]
            )
        usual = self.seconds[way] * (3 if hour in self.rush_hours[way] else 1)
        seconds = [round(usual * self.random.uniform(0.9, 1.1), 3) for _ in actions]
        episode = self.site.new_episode(
            nodes=nodes,
            actions=actions,
            ends_unknown=len(nodes) == 1,
            seconds=seconds if chance(self.site.timed_share) else [],
        )
        episode.start_time_us = self.now_us
        return episode
