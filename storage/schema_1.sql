-- Version 1. docs/internals/storage.md explains it.

CREATE TABLE site (
    version INTEGER NOT NULL,  -- rises with every change to memory
    imprints INTEGER NOT NULL, -- the last episodes.sequence given out
    key_seed INTEGER NOT NULL, -- for the hashes of keys in w_segments
    decision_bytes INTEGER NOT NULL,
    episodes INTEGER NOT NULL,         -- how many there are
    catalog_checksum INTEGER NOT NULL, -- over all names, annotations, codes and moves
    aliases_checksum INTEGER NOT NULL,
    attributes_checksum INTEGER NOT NULL
);
INSERT INTO site VALUES (0, 0, random(), 0, 0, 0, 0, 0);

CREATE TABLE nodes (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE action_names (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE tags (id INTEGER PRIMARY KEY, name TEXT NOT NULL);

CREATE TABLE annotations (
    id INTEGER PRIMARY KEY,
    tags TEXT, -- JSON array of tags.id
    rating REAL
);

CREATE TABLE episodes (
    sequence INTEGER PRIMARY KEY, -- the order of arrival in this database
    id INTEGER NOT NULL UNIQUE,   -- the global identity
    key TEXT,
    start_time_us INTEGER NOT NULL,
    annotation INTEGER REFERENCES annotations,
    nodes TEXT NOT NULL, -- JSON array of nodes.id
    actions TEXT,        -- JSON array of action_names.id, one per step; 0: no name
    microseconds TEXT,   -- JSON array, one per step; -1: untimed
    author TEXT
);

-- The views come early: near the end, they make SQLite 3.40's integrity_check skip the page map.
CREATE VIEW episode_tags (episode_id, tag) AS
SELECT e.id, t.name
FROM episodes e
JOIN annotations a ON a.id = e.annotation
JOIN json_each(a.tags) member
JOIN tags t ON t.id = member.value;

-- One row per visit, with the step that leaves it, if any.
CREATE VIEW episode_steps (episode_id, position, node, action, next_node, seconds) AS
SELECT e.id, visit.key, here.name, coalesce(named.name, nullif(next.name, here.name)), next.name,
       nullif(json_extract(e.microseconds, printf('$[%d]', visit.key)), -1) / 1e6
FROM episodes e
JOIN json_each(e.nodes) visit
JOIN nodes here ON here.id = visit.value
LEFT JOIN nodes next ON next.id = json_extract(e.nodes, printf('$[%d]', visit.key + 1))
LEFT JOIN action_names named ON named.id = json_extract(e.actions, printf('$[%d]', visit.key));

-- Changes to episodes.annotation.
CREATE TABLE revisions (
    sequence INTEGER NOT NULL REFERENCES episodes,
    version INTEGER NOT NULL,
    before INTEGER REFERENCES annotations,
    after INTEGER REFERENCES annotations,
    PRIMARY KEY (sequence, version)
) WITHOUT ROWID;

-- For an episode that was given as poses. Its nodes are the waypoints that it passed.
CREATE TABLE trajectories (
    sequence INTEGER PRIMARY KEY REFERENCES episodes,
    fingerprint BLOB NOT NULL, -- pairs of a 32-bit place cell and its highest activity as a float
    fingerprint_checksum INTEGER NOT NULL,
    poses BLOB NOT NULL, -- an enad.v1.Episode with only its poses and their times
    poses_checksum INTEGER NOT NULL
);

CREATE TABLE codes (
    id INTEGER PRIMARY KEY,
    node INTEGER NOT NULL REFERENCES nodes,
    bits TEXT NOT NULL -- JSON array
);

CREATE TABLE node_attributes (
    name TEXT NOT NULL,
    node TEXT NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (name, node)
) WITHOUT ROWID;

-- Nodes that have been renamed, or merged into others.
CREATE TABLE aliases (
    node INTEGER PRIMARY KEY REFERENCES nodes,
    new_node INTEGER NOT NULL REFERENCES nodes
);

-- The site map and the arena, as encoded messages.
CREATE TABLE documents (type TEXT PRIMARY KEY, message BLOB NOT NULL, checksum INTEGER NOT NULL);

-- The rows of W: an action with one of its outcomes.
CREATE TABLE moves (
    id INTEGER PRIMARY KEY,
    node INTEGER REFERENCES nodes, -- NULL: the start of an episode
    action INTEGER REFERENCES action_names,
    outcome INTEGER REFERENCES nodes -- NULL: unknown
);

-- W for a run of episodes. It can always be rebuilt from them.
CREATE TABLE w_segments (
    first_sequence INTEGER PRIMARY KEY,
    last_sequence INTEGER NOT NULL,
    checksum INTEGER NOT NULL, -- XXH3-64 of columns
    columns BLOB NOT NULL
);

-- A row per state of an inhibition. Renewing it, or correcting its date, ends one and adds another.
CREATE TABLE inhibitions (
    row INTEGER PRIMARY KEY AUTOINCREMENT,
    first_row INTEGER, -- NULL: this one
    id INTEGER NOT NULL,
    node TEXT,
    reason TEXT,
    created_us INTEGER NOT NULL,
    expires_us INTEGER,   -- NULL: until released
    record BLOB NOT NULL, -- the whole enad.v1.Inhibition; the five columns above are for people
    checksum INTEGER NOT NULL, -- of record
    ttl_us INTEGER,
    deadline_us INTEGER, -- since the start of this boot of the kernel:
    boot TEXT NOT NULL,
    ended_version INTEGER, -- NULL: in force
    ended_us INTEGER
);

-- A run of decisions with consecutive IDs, made under the same inhibitions.
CREATE TABLE decisions (
    first_ordinal INTEGER PRIMARY KEY, -- counts the decisions of this database
    first_id INTEGER NOT NULL UNIQUE,
    count INTEGER NOT NULL,
    version INTEGER NOT NULL, -- of the first
    first_time_us INTEGER NOT NULL,
    last_time_us INTEGER NOT NULL,
    inhibitions TEXT,     -- JSON array of inhibitions.row
    -- Numbers are little-endian, and of 32 bits but for the time. A set is its size and that many
    -- moves.id. A record is its time in microseconds; the places in move_sets, counted in numbers, of
    -- the moves of the action, into its end, into the goal, and that were blocked; a length; and an
    -- enad.v1.Decision of that length, without its time or ID.
    move_sets BLOB NOT NULL,
    records BLOB NOT NULL,
    checksum INTEGER NOT NULL -- of both
);
