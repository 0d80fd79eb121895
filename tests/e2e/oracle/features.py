"""The optional features. Each makes random changes to a trial, and adds to random requests."""

import copy

from harness import pb

from .episode import Episode, ends_by_action
from .random_maps import (
    STATION,
    UNVISITED_NODE,
    VEHICLE_TYPES,
    random_graph,
    random_map,
    random_vehicle,
)
from .sites import TAGS
from .situation import select
from .trial import without

LEVELS = [-1, 0, 0.5, 1]
ATTRIBUTES = ["risk", "slope"]


class Feature:
    def __init__(self, trial):
        self.trial = trial
        self.site = trial.site
        self.random = trial.site.random
        self.chance = trial.site.chance

    def change(self):
        self.trial.change_something()

    def add_to(self, request):
        pass

    def some_episode_ids(self, most):
        stored = list(self.trial.memory.stored)
        return self.random.sample(stored, min(len(stored), self.random.randint(1, most)))


class Ratings(Feature):
    def change(self):
        added = self.site.some(TAGS, 0.5, 2)
        removed = [tag for tag in self.site.some(TAGS, 0.5, 2) if tag not in added]
        rating = self.random.choice([{"clear_rating": True}, *({"rating": r} for r in LEVELS)])
        stored = dict(self.trial.memory.stored)
        episode_ids, changed = self.some_episode_ids(30), 0
        for episode_id in episode_ids:
            before = copy.copy(stored[episode_id])
            before.tags.sort()
            stored[episode_id] = after = copy.copy(before)
            after.tags[:] = sorted({*before.tags, *added}.difference(removed))
            after.ClearField("rating")
            after.MergeFrom(pb.Episode(rating=rating.get("rating")))
            changed += after != before
        if episode_ids:
            request = dict(episode_ids=episode_ids, add_tags=added, remove_tags=removed, **rating)
            assert self.trial.client.call("annotate_episodes", request).changed == changed
            self.trial.remember(stored=stored)

    def add_to(self, request):
        if self.chance(0.3):
            request.context.min_rating = self.random.choice(LEVELS)
            request.context.admit_unrated = self.chance(0.7)


class Ceilings(Feature):
    def change(self):
        def listed(values):
            return [{"node": n, "name": name, "value": v} for (n, name), v in values.items()]

        attributes = self.trial.memory.attributes
        new = {
            (node, self.random.choice(ATTRIBUTES)): self.random.choice(LEVELS)
            for node in self.site.some(self.site.nodes, 1, 3)
        }
        removed = {key: 0 for key in attributes if key not in new and self.chance(0.3)}
        self.trial.client.call("set_node_attributes", set=listed(new), remove=listed(removed))
        # A change under any name of a node replaces what its other names had.
        resolve = self.trial.memory.resolve
        for node, name in [*removed, *new]:
            synonyms = {(n, name) for n, _ in attributes if resolve(n) == resolve(node)}
            attributes = without(attributes, synonyms)
            if (node, name) in new:
                attributes[node, name] = new[node, name]
        self.trial.remember(attributes=attributes)

    def add_to(self, request):
        for attribute in self.site.some(ATTRIBUTES, 0.5, 2):
            request.ceilings.add(attribute=attribute, max=self.random.choice(LEVELS))


class GoalStates(Feature):
    def add_to(self, request):
        request.sum_goals = request.rule > pb.RULE_GUIDED and self.chance(0.5)
        if self.chance(0.5) and (episode_ids := self.some_episode_ids(4)):
            request.context.ClearField("prefer")
            request.goal_episodes.tags[:] = self.site.some(TAGS, 0.4, 2)
            if not request.goal_episodes.tags or self.chance(0.3):
                request.goal_episodes.ids[:] = episode_ids
            if self.chance(0.5):
                request.ClearField("goals")


class AgeLimits(Feature):
    def add_to(self, request):
        if self.chance(0.2):
            request.context.since_us = self.random.choice(self.site.dates_us[:5])
        if self.chance(0.2):
            request.context.before_us = self.random.choice(self.site.dates_us[5:])
        if self.chance(0.3):
            request.context.max_age_seconds = (
                self.random.choice([0.5, 3, 5, 1000]) * self.site.gap_us / 1e6
            )


class Maps(Feature):
    def __init__(self, trial):
        super().__init__(trial)
        self.graph = random_graph(self.site)
        self.change()

    def change(self):
        site_map = random_map(self.site, self.graph) if self.chance(0.85) else pb.SiteMap()
        self.trial.load_map(site_map)

    def add_to(self, request):
        request.vehicle.CopyFrom(random_vehicle(self.site))
        for names in request.goals, request.avoid:
            if self.chance(0.1):
                names.append(self.random.choice([STATION, UNVISITED_NODE]))


class Renaming(Feature):
    def change(self):
        memory = self.trial.memory
        nodes = [node for node in self.site.nodes if node in memory.known_nodes]
        if len(memory.aliases) > self.random.randrange(4):
            self._rename(self.random.choice(list(memory.aliases)), "")
        elif len(nodes) >= 2:
            node, other = self.random.sample(nodes, 2)
            if self._takes_its_actions_along(node):
                self._rename(node, *self._new_name(node, other))

    def _takes_its_actions_along(self, node):
        """An action keeps its name if it only ever slipped elsewhere. The oracle renames all."""
        resolve, stored = self.trial.memory.resolve, self.trial.memory.stored.values()
        seen_ends = ends_by_action(Episode(each, lambda name: name) for each in stored)
        return all(
            name in seen_ends.get((origin, name), ()) or set(ends) <= {name, origin, None}
            for origin, exits in self.site.exits.items()
            for name, (ends, _) in exits.items()
            if resolve(name) == node
        )

    def _new_name(self, node, other):
        return [self.random.choice("!m~") + str(self.random.getrandbits(32))]

    def _rename(self, node, new_name, merge=False):
        self.trial.client.call("rename_node", node=node, new_name=new_name, merge=merge)
        aliases = without(self.trial.memory.aliases, {node})
        self.trial.remember(aliases=aliases | ({node: new_name} if new_name else {}))

    def add_to(self, request):
        if self.chance(0.5):
            request.node = self.trial.memory.resolve(request.node)
            request.goals[:] = [self.trial.memory.resolve(goal) for goal in request.goals]


class Merging(Renaming):
    def _rename(self, node, new_name, merge=False):
        """A closure of merged nodes stays on each of them, and the oracle's have one node."""
        memory = self.trial.memory
        closed = {
            name for each in memory.inhibitions.values() for name in (each.node, each.to_node)
        }
        if new_name or memory.resolve(node) not in map(memory.resolve, closed):
            super()._rename(node, new_name, merge)

    def _new_name(self, node, other):
        """The manual leaves open what becomes of steps and edges between merged nodes."""
        resolve = self.trial.memory.resolve
        steps = {
            frozenset(map(resolve, (origin, end)))
            for origin, exits in self.site.exits.items()
            for name, (ends, _) in exits.items()
            for end in (name, *ends)
        }
        return super()._new_name(node, other) if {node, other} in steps else (other, True)


class NarrowClosures(Feature):
    def change(self):
        if len(self.trial.memory.inhibitions) > self.random.randrange(3, 8):
            return self.trial.release_random()
        some, node = self.site.some, self.random.choice(self.site.nodes)
        exits = list(self.site.exits[node].items()) or [("door", (self.site.nodes, 0))]
        name, (ends, _) = self.random.choice(exits)
        edge = {"to_node": self.random.choice([e for e in ends if e not in (node, None)])}
        named = {"action": name}
        form = self.random.choice([{}, {"no_transit": True}, edge, named, edge | named])
        scope = {
            "vehicle_types": some(VEHICLE_TYPES, 0.3, 1),
            "robots": some(["r1", "r2"], 0.3, 1),
            "tags": some(TAGS, 0.3, 2),
        }
        self.trial.inhibit(pb.InhibitNodeRequest(node=node, scope=scope, **form))

    def add_to(self, request):
        request.vehicle.type = self.random.choice(["", *VEHICLE_TYPES])
        request.robot = self.random.choice(["", "r1"])


class Forgetting(Feature):
    def change(self):
        memory = self.trial.memory
        by_id = {"episode_ids": self.some_episode_ids(8) + [1]}
        by_tags = {"context": {"all": self.random.sample(TAGS, 2)}}
        by_age = {"context": {"before_us": self.random.choice(self.site.dates_us[1:4])}}
        by_rating = {"context": {"min_rating": 1}}
        filters = self.random.choice([by_id, by_id, by_tags, by_age, by_rating, by_id | by_tags])
        request = pb.ForgetEpisodesRequest(dry_run=self.chance(0.15), **filters)
        doomed = {each.id for each in select(request.context, memory.episodes)}
        doomed &= set(request.episode_ids) or doomed
        assert self.trial.client.call("forget_episodes", request).forgotten == len(doomed)
        if not request.dry_run:
            self.trial.remember(stored=without(memory.stored, doomed))


class ExtraSeconds(Feature):
    def add_to(self, request):
        site = self.site
        for node in site.some([*site.nodes, STATION], 0.8 * (request.rule <= pb.RULE_GUIDED), 6):
            name, (ends, _) = self.random.choice(
                [*site.exits.get(node, {}).items(), ("door", ([], 0))]
            )
            edge, named = {"to_node": site.name(list(filter(None, ends)))}, {"action": name}
            form = self.random.choice([{}, {}, edge, named, edge | named])
            request.extra_seconds.add(node=node, seconds=self.random.choice([0, 1, 7, 500]), **form)


class Trials(Feature):
    def change(self):
        self.trial.open_trial()


class LongEpisodes(Feature):
    def change(self):
        self.trial.imprint([self.site.episode(self.site.walk(most_steps=400))])

    def add_to(self, request):
        request.want_route = True


class Strays(Feature):
    """One try that ends far off, about enough later ones to outgrow it, and a closure there."""

    def change(self):
        origins = [node for node, exits in self.site.exits.items() if exits]
        node = self.random.choice(origins)
        name, (ends, seconds) = self.random.choice(list(self.site.exits[node].items()))
        far = self.random.choice([each for each in self.site.nodes if each != node])
        stray = self.site.episode(([node, far], [name], [seconds]))
        stray.start_time_us = self.site.dates_us[0] - 1
        count = self.random.choice([90, 99, 100, 100, 110])
        later = [self.site.episode(([node, ends[0]], [name], [seconds])) for _ in range(count)]
        self.trial.imprint([stray, *later])
        closure = {"node": far} if self.chance(0.6) else {"node": node, "to_node": far}
        self.trial.inhibit(pb.InhibitNodeRequest(**closure))


# These add so many steps that the oracle is slow.
BULKY_FEATURES = [Trials, LongEpisodes, Strays]
FEATURES = [
    Ratings,
    Ceilings,
    GoalStates,
    AgeLimits,
    Maps,
    Merging,
    NarrowClosures,
    Forgetting,
    ExtraSeconds,
]


class Mix:
    def __init__(self, trial, features):
        if Maps in features:
            features = [Renaming if each is Merging else each for each in features]
        self.site = trial.site
        self.features = [feature(trial) for feature in features]
        self.plain = Feature(trial)

    def change(self):
        is_plain = self.site.chance(0.4) or not self.features
        (self.plain if is_plain else self.site.random.choice(self.features)).change()

    def request(self, rules):
        request = self.site.request(self.site.random.choice(rules))
        for feature in self.features:
            feature.add_to(request)
        return request
