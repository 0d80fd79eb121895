"""The calls that a robot makes."""

import time
import uuid
from collections.abc import Iterable, Mapping
from datetime import datetime

from . import pb
from ._caller import Caller
from ._closure import Closure
from ._endpoint import Endpoint, FilePath
from ._errors import Misuse, Refused
from ._subscription import Subscription

MAX_PAGE_SIZE = 10_000

# Seconds by the name of a node, or by the two nodes of an edge.
ExtraSeconds = (
    Mapping[str, float] | Mapping[tuple[str, str], float] | Mapping[str | tuple[str, str], float]
)


def name_list(what: str, names: Iterable[str]) -> list[str]:
    if isinstance(names, str):
        raise Misuse(f"{what} takes a list of names: write [{names!r}]")
    return list(names)


def microseconds(moment: datetime) -> int:
    """Never 0, which the daemon reads as now."""
    if moment.utcoffset() is None:
        raise Misuse("depart needs a time zone, since the robot's may not be the site's")
    return round(moment.timestamp() * 1e6) or 1


def identify(episode: pb.Episode) -> None:
    """An episode with a key of its own keeps a start of 0, which no later repeat contradicts."""
    if not (episode.key or episode.id):
        episode.key = uuid.uuid4().hex
        episode.start_time_us = episode.start_time_us or time.time_ns() // 1000


class Client:
    """A blocking client, which threads may share. The first call connects.

    Settings that are left out come from ENAD_SERVER, ENAD_CA, ENAD_TLS, ENAD_TOKEN_FILE and
    ENAD_TOKEN. `timeout` is the seconds that a whole call may take, unless it gives its own.
    `robot` is stored with each decision and episode, and checked against scoped closures.
    """

    def __init__(
        self,
        address: str | None = None,
        *,
        robot: str = "",
        timeout: float = 30.0,
        ca: FilePath | None = None,
        tls: bool = False,
        token: str | None = None,
        token_file: FilePath | None = None,
        cleartext_token: bool = False,
    ) -> None:
        self.robot = robot
        self._endpoint = Endpoint(address, ca, tls, token, token_file, cleartext_token)
        self._caller = Caller(self._endpoint, timeout)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def address(self) -> str:
        return self._endpoint.address

    def close(self) -> None:
        """Closes the idle connections. A later call connects again."""
        self._caller.close()

    def call(self, request: pb.Request, *, timeout: float | None = None) -> pb.Response:
        """Makes any call of enad.proto. The result is in the field of the call's name."""
        return self._caller.call(request, self._caller.deadline(timeout))

    def imprint(self, *episodes: pb.Episode, timeout: float | None = None) -> list[int]:
        """Stores the episodes, all or none, and returns their IDs.

        One without a key gets a key and a start time, in place. So after any failure the same
        objects can be imprinted again, and are stored once. One without a robot is stored with
        this client's.
        """
        for episode in episodes:
            identify(episode)
        request = pb.Request(imprint=pb.ImprintRequest(episodes=episodes))
        for copy in request.imprint.episodes:
            copy.robot = copy.robot or self.robot
        return list(self.call(request, timeout=timeout).imprint.episode_ids)

    def plan(
        self,
        node: str = "",
        *goals: str,
        context: pb.Context | None = None,
        via: Iterable[str] = (),
        avoid: Iterable[str] = (),
        extra_seconds: ExtraSeconds | None = None,
        depart: datetime | None = None,
        no_trial: bool = False,
        options: pb.PlanStepRequest | None = None,
        timeout: float | None = None,
    ) -> pb.PlanStepResponse:
        """The next action toward any of the goals. "No route" is a status, not an exception.

        `via` are stops on the way, in order: ask again with the reply's `via_left`.
        `extra_seconds` adds time to nodes, or to edges given as pairs of nodes.
        `depart` is when the robot sets off, by default now. `no_trial` declines a way that is only
        advised to find out whether it has recovered. `options` holds any further fields.
        """
        request = pb.Request()
        step = request.plan_step
        step.node = node
        step.goals.extend(goals)
        step.robot = self.robot
        step.no_trial = no_trial
        if depart is not None:
            step.depart_us = microseconds(depart)
        if context is not None:
            step.context.CopyFrom(context)
        if avoid:
            step.avoid.extend(name_list("avoid", avoid))
        if via:
            step.via.extend(name_list("via", via))
        for place, seconds in extra_seconds.items() if extra_seconds else ():
            start, end = (place, "") if isinstance(place, str) else place
            step.extra_seconds.append(pb.ExtraSeconds(node=start, to_node=end, seconds=seconds))
        if options is not None:
            step.MergeFrom(options)
        return self._caller.call(request, self._caller.deadline(timeout)).plan_step

    def route(
        self,
        node: str = "",
        *goals: str,
        context: pb.Context | None = None,
        via: Iterable[str] = (),
        avoid: Iterable[str] = (),
        extra_seconds: ExtraSeconds | None = None,
        alternatives: int = 0,
        depart: datetime | None = None,
        no_trial: bool = False,
        options: pb.PlanStepRequest | None = None,
        timeout: float | None = None,
    ) -> pb.PlanStepResponse:
        """As `plan`, with every step in the reply's `route`, and up to 3 `alternatives`."""
        whole = pb.PlanStepRequest(want_route=True, max_alternatives=alternatives)
        if options is not None:
            whole.MergeFrom(options)
        return self.plan(
            node,
            *goals,
            context=context,
            via=via,
            avoid=avoid,
            extra_seconds=extra_seconds,
            depart=depart,
            no_trial=no_trial,
            options=whole,
            timeout=timeout,
        )

    def estimate_route(
        self,
        nodes: Iterable[str],
        *,
        context: pb.Context | None = None,
        depart: datetime | None = None,
        options: pb.EstimateRouteRequest | None = None,
        timeout: float | None = None,
    ) -> pb.EstimateRouteResponse:
        """The times of a route through these nodes, which are infinite if it cannot be driven."""
        route = pb.EstimateRouteRequest(
            nodes=name_list("nodes", nodes),
            context=context,
            depart_us=microseconds(depart) if depart else 0,
            robot=self.robot,
        )
        if options is not None:
            route.MergeFrom(options)
        return self.call(pb.Request(estimate_route=route), timeout=timeout).estimate_route

    def estimate_matrix(
        self,
        starts: Iterable[str],
        goals: Iterable[str],
        *,
        context: pb.Context | None = None,
        avoid: Iterable[str] = (),
        depart: datetime | None = None,
        options: pb.EstimateMatrixRequest | None = None,
        timeout: float | None = None,
    ) -> pb.EstimateMatrixResponse:
        """The times from each start to each goal, which are infinite where there is no route.

        The cell of start i and goal j is `cells[i * len(goals) + j]`.
        """
        matrix = pb.EstimateMatrixRequest(
            starts=name_list("starts", starts),
            goals=name_list("goals", goals),
            context=context,
            avoid=name_list("avoid", avoid),
            depart_us=microseconds(depart) if depart else 0,
            robot=self.robot,
        )
        if options is not None:
            matrix.MergeFrom(options)
        return self.call(pb.Request(estimate_matrix=matrix), timeout=timeout).estimate_matrix

    def explain(self, decision_id: int, *, timeout: float | None = None) -> pb.ExplainResponse:
        """A past decision as it stood, with the contributors of all pages."""
        deadline = self._caller.deadline(timeout)
        request = pb.Request(
            explain=pb.ExplainRequest(decision_id=decision_id, page_size=MAX_PAGE_SIZE)
        )
        whole = page = self._caller.call(request, deadline).explain
        while page.next_page_token:
            request.explain.page_token = page.next_page_token
            page = self._caller.call(request, deadline).explain
            whole.episode_ids.extend(page.episode_ids)
            whole.contributors.extend(page.contributors)
        whole.next_page_token = ""
        return whole

    def trips(
        self, *, robot: str = "", at: datetime | None = None, timeout: float | None = None
    ) -> list[pb.Trip]:
        """The trips that are under way now, or at `at`: those of all named robots, or of one."""
        deadline = self._caller.deadline(timeout)
        request = pb.Request(list_trips=pb.ListTripsRequest(robot=robot))
        if at is not None:
            request.list_trips.at_us = microseconds(at)
        trips: list[pb.Trip] = []
        while True:
            page = self._caller.call(request, deadline).list_trips
            trips += page.trips
            if not page.next_page_token:
                return trips
            request.list_trips.page_token = page.next_page_token

    def inhibit(
        self,
        node: str = "",
        *,
        reason: str = "",
        ttl_seconds: float = 0,
        options: pb.InhibitNodeRequest | None = None,
        timeout: float | None = None,
    ) -> Closure:
        """Closes the node now. As a context manager, the result releases it at the end.

        `options` holds any further fields of the request, such as an edge or a scope.
        """
        request = pb.InhibitNodeRequest(
            node=node, reason=reason, ttl_seconds=ttl_seconds, owner=self.robot
        )
        if options is not None:
            request.MergeFrom(options)
        return Closure(self._caller, request, timeout)

    def load_map(
        self,
        site_map: pb.SiteMap,
        *,
        dry_run: bool = False,
        options: pb.LoadMapRequest | None = None,
        timeout: float | None = None,
    ) -> pb.LoadMapResponse:
        """Replaces the site's map, and returns the difference. An empty map removes it.

        `options` holds any further fields of the request, such as `same_places`.
        """
        request = pb.Request(load_map=pb.LoadMapRequest(map=site_map, dry_run=dry_run))
        if options is not None:
            request.load_map.MergeFrom(options)
        return self.call(request, timeout=timeout).load_map

    def site_map(self, *, timeout: float | None = None) -> pb.SiteMap | None:
        """The map as it was loaded, or None if the site has none."""
        try:
            return self.call(pb.Request(get_map=pb.GetMapRequest()), timeout=timeout).get_map.map
        except Refused as refusal:
            if refusal.code != pb.ERROR_CODE_NOT_FOUND:
                raise
            return None

    def edges(
        self, context: pb.Context | None = None, *, timeout: float | None = None
    ) -> list[pb.EdgeEstimate]:
        """Every edge, with the time and the chance that enad expects of it now."""
        deadline = self._caller.deadline(timeout)
        request = pb.Request(list_edges=pb.ListEdgesRequest(context=context))
        edges: list[pb.EdgeEstimate] = []
        while True:
            page = self._caller.call(request, deadline).list_edges
            edges.extend(page.edges)
            if not page.next_page_token:
                return edges
            request.list_edges.page_token = page.next_page_token

    def report(
        self, options: pb.GetReportRequest | None = None, *, timeout: float | None = None
    ) -> pb.GetReportResponse:
        """Where the site loses time, when, and what has changed. It needs an operator's token."""
        request = pb.Request(get_report=options or pb.GetReportRequest())
        return self.call(request, timeout=timeout).get_report

    def preview_inhibition(
        self,
        node: str = "",
        *,
        options: pb.PreviewInhibitionRequest | None = None,
        timeout: float | None = None,
    ) -> pb.PreviewInhibitionResponse:
        """What closing the node would do to the trips that the fleet has made. Nothing is closed.

        `options` holds any further fields of the request, such as an edge or a context.
        """
        preview = pb.PreviewInhibitionRequest(inhibition=pb.InhibitNodeRequest(node=node))
        if options is not None:
            preview.MergeFrom(options)
        return self.call(pb.Request(preview_inhibition=preview), timeout=timeout).preview_inhibition

    def time_zone(self, *, timeout: float | None = None) -> str:
        """The name of the site's time zone, by which rush hours are learnt."""
        request = pb.Request(get_status=pb.GetStatusRequest())
        return self.call(request, timeout=timeout).get_status.time_zone

    def set_time_zone(self, name: str, *, timeout: float | None = None) -> None:
        """Takes an IANA name such as Europe/Berlin, and the admin role."""
        self.call(pb.Request(set_time_zone=pb.SetTimeZoneRequest(name=name)), timeout=timeout)

    def subscribe(self, *, timeout: float | None = None) -> Subscription:
        """Follows the closures in force. `timeout` is for getting the first list."""
        return Subscription(self._endpoint, self._caller.deadline(timeout))
