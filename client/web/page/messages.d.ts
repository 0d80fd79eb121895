// The parts of enad.proto that the page reads, as JSON. IDs are strings, since they exceed 2^53.

type Pose = { x: number; y: number };
type Region = { min_x: number; min_y: number; max_x: number; max_y: number };
type Arena = {
  bounds: Region;
  walls: { x0: number; y0: number; x1: number; y1: number }[];
  waypoints: Pose[];
};
type Permit = { vehicle_type: string };
type SiteMap = {
  nodes: { name: string; position?: Pose; floor: string; permits: Permit[] }[];
  edges: { permits: Permit[] }[];
  stations: { name: string; nodes: string[] }[];
};
type EdgeEstimate = {
  from_node: string;
  to_node: string;
  action: string;
  tries: number;
  failures: number;
  seconds: number;
  measured: boolean;
};
type Episode = {
  id: string;
  key: string;
  robot: string;
  nodes: string[];
  poses: Pose[];
  actions: string[];
  seconds: number[];
  untimed_steps: number[];
  ends_unknown: boolean;
  tags: string[];
  rating?: number;
  start_time_us: number;
  believed_start_time_us: number;
};
type TagCount = { tag: string; episodes: number };

type Context = {
  all?: string[];
  any?: string[];
  none?: string[];
  prefer?: string[];
  min_rating?: number;
  admit_unrated?: boolean;
  since_us?: number;
  before_us?: number;
  max_age_seconds?: number;
};
type PlanRequest = {
  node?: string;
  goals?: string[];
  pose?: Pose;
  goal_pose?: Pose;
  context?: Context;
  rule?: string;
  robot?: string;
  vehicle?: { type: string; load: string; load_set: string };
  avoid?: string[];
  avoid_actions?: { node: string; name: string }[];
  avoid_regions?: Region[];
  available_actions?: string[];
  ceilings?: { attribute: string; max: number }[];
  goal_episodes?: { ids: string[]; tags: string[] };
  visit_all?: boolean;
  via?: string[];
  extra_seconds?: { node: string; to_node: string; action: string; seconds: number }[];
  on_edge?: { to_node: string; action: string; progress: number };
  want_route?: boolean;
  want_decisive?: boolean;
  depart_us?: number;
  no_trial?: boolean;
  max_episode_ids?: number;
};
type Veto = {
  kind: string;
  action?: { node: string; name: string };
  closed_node: string;
  episode_id: string;
  inhibition_ids: string[];
  attribute?: { name: string; value: number };
};
type Candidate = {
  action: string;
  vote: number;
  seconds: number;
  route_seconds: number;
  route_steps: number;
  veto?: Veto;
  outcomes: { node: string; count: number }[];
};
type RouteStep = {
  node: string;
  action: string;
  next_node: string;
  seconds: number;
  chance: number;
  episode_count: number;
  map_only: boolean;
  measured: boolean;
};
type Queue = {
  node: string;
  next_node: string;
  robots_ahead: number;
  seconds: number;
  on_route: boolean;
};
type Plan = {
  status: string;
  start_node: string;
  action: string;
  next_node: string;
  next_pose?: Pose;
  episode_ids: string[];
  episode_count: number;
  subgoal: string;
  expected_seconds: number;
  median_seconds: number;
  p90_seconds: number;
  expected_steps: number;
  arrival_chance: number;
  route: RouteStep[];
  path: Pose[];
  no_route?: { cause: string; message: string; vehicle_hint: string; vetoes: Veto[] };
  unknown_tags: string[];
  unknown_nodes: { name: string; near_names: string[] }[];
  prefer_fell_back: boolean;
  map_only: boolean;
  trial: boolean;
  candidates: Candidate[];
  reason: string;
  decided_by: string;
  decisive_episode_ids: string[];
  queues: Queue[];
};
type Trip = {
  robot: string;
  goal: string;
  due_us: number;
  asked_us: number;
  route: { node: string; next_node: string; due_us: number }[];
  trial: boolean;
};
type Inhibition = {
  id: string;
  node: string;
  to_node: string;
  action: string;
  region?: Region;
  reason: string;
  expires_us: number;
  unconfirmed: boolean;
  no_transit: boolean;
  scope?: { vehicle_types: string[]; robots: string[]; tags: string[] };
  owner: string;
  author: string;
};
type Contributor = {
  episode_id: string;
  key?: string;
  robot?: string;
  weight?: number;
  tags: string[];
  start_time_us: number;
};
type Explanation = {
  contributors: Contributor[];
  next_page_token: string;
  decision: {
    time_us: number;
    depart_us: number;
    rule: string;
    request: PlanRequest;
    response: Plan;
    candidates: Candidate[];
    reason: string;
  };
  inhibitions: Inhibition[];
  forgotten_count: number;
  forgotten_episode_ids: string[];
  decisive_episode_ids: string[];
};
type DecisionSummary = {
  decision_id: string;
  time_us: number;
  robot: string;
  node: string;
  goals: string[];
  goal_count: number;
  status: string;
  action: string;
  cause: string;
  trial: boolean;
};
type CognitiveMap = {
  points: { node: string; x: number; y: number; z: number }[];
  links: number[];
  explained_variance: number[];
  episode_count: number;
  unknown_tags: string[];
};
type Period = { episodes: number; first_us: number; last_us: number };
type Figures = {
  tries: number;
  failures: number;
  timed_tries: number;
  total_seconds: number;
  lost_seconds: number;
  typical_seconds: number;
  slow_seconds: number;
  passages: number;
  passages_with_failure: number;
};
type EdgePassage = {
  episode_id: string;
  time_us: number;
  tries: number;
  failures: number;
  seconds: number;
};
type ReportedEdge = { from_node: string; to_node: string; action: string };
type EdgeReport = ReportedEdge & {
  figures: Figures;
  hours: Figures[];
  weekdays: Figures[];
  bad_hours: number[];
  bad_weekdays: number[];
  slowest: EdgePassage[];
  failed: EdgePassage[];
  off_map: boolean;
};
type EdgeChange = ReportedEdge & {
  before: Figures;
  after: Figures;
  time_changed: boolean;
  failures_changed: boolean;
};
type SiteReport = {
  period: Period;
  total: Figures;
  costliest: EdgeReport[];
  failing: EdgeReport[];
  before?: Period;
  after?: Period;
  changes: EdgeChange[];
  arrivals?: {
    trips: number;
    within_median: number;
    within_p90: number;
    typical_error: number;
    since_us: number;
  };
  time_zone: string;
  unknown_tags: string[];
};
type TripEffect = {
  from_node: string;
  to_node: string;
  trips: number;
  seconds: number;
  steps: number;
  closed_seconds: number;
  closed_steps: number;
};
type Preview = {
  affected_trips: number;
  cut_off_trips: number;
  longer_trips: number;
  planned_trips: number;
  unroutable_trips: number;
  closes_nothing: boolean;
  vehicle_hint: string;
  limited_by_context: boolean;
  extra_seconds: number;
  extra_steps: number;
  cut_off: TripEffect[];
  detours: TripEffect[];
};
type Status = {
  memory_version: number;
  episodes: number;
  nodes: number;
  map_nodes: number;
  storage_error: string;
  time_zone: string;
  replication?: Replication;
};
type Replication = {
  site: string;
  connected: boolean;
  error: string;
  unsent_changes: number;
  unread_records: number;
  lag_seconds: number;
};

/** The reply to each call that enad-web passes on. */
type Replies = {
  explain: Explanation;
  get_arena: { arena: Arena };
  get_cognitive_map: CognitiveMap;
  get_episode: { episode: Episode };
  get_map: { map: SiteMap };
  get_report: SiteReport;
  get_status: Status;
  list_decisions: { decisions: DecisionSummary[]; next_page_token: string };
  list_edges: {
    edges: EdgeEstimate[];
    lone_nodes: string[];
    renamings: { node: string; new_name: string }[];
    next_page_token: string;
  };
  list_inhibitions: { inhibitions: Inhibition[] };
  list_tags: { tags: TagCount[]; next_page_token: string };
  list_trips: { trips: Trip[]; next_page_token: string };
  plan_step: Plan;
  preview_inhibition: Preview;
};
