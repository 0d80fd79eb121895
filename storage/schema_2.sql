-- From version 1 to 2: what replication needs. The tables stay empty until the database joins a
-- site. Each change is known by its origin, which is one run of one gateway, and by its position
-- among the changes of that origin.

ALTER TABLE site ADD COLUMN name TEXT; -- NULL: it has never joined

-- The changes that brought each episode: several if it was imprinted at several gateways.
CREATE TABLE claims (
    origin INTEGER NOT NULL,
    position INTEGER NOT NULL,
    sequence INTEGER NOT NULL REFERENCES episodes,
    digest INTEGER NOT NULL, -- by which all gateways know the episode, whatever its ID
    PRIMARY KEY (origin, position)
) WITHOUT ROWID;
CREATE INDEX claims_by_sequence ON claims (sequence);

-- Other IDs that an episode has had.
CREATE TABLE former_ids (
    id INTEGER NOT NULL,
    sequence INTEGER NOT NULL REFERENCES episodes,
    PRIMARY KEY (id, sequence)
) WITHOUT ROWID;
CREATE INDEX former_ids_by_sequence ON former_ids (sequence);

-- Trajectories that do not fit the present arena.
CREATE TABLE waiting_claims (
    origin INTEGER NOT NULL,
    position INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    claim BLOB NOT NULL, -- an enad.sharing.Claim
    checksum INTEGER NOT NULL,
    PRIMARY KEY (origin, position)
);
CREATE INDEX waiting_claims_by_digest ON waiting_claims (digest);

-- The latest word on each thing that can change, such as one tag of one episode, or the map.
CREATE TABLE marks (
    digest INTEGER NOT NULL, -- 0: it is not about an episode
    kind INTEGER NOT NULL,   -- the number of its field in enad.sharing.Mark
    item TEXT NOT NULL,      -- which tag, node or attribute
    stamp INTEGER NOT NULL,
    origin INTEGER NOT NULL,
    position INTEGER NOT NULL,
    mark BLOB NOT NULL,
    checksum INTEGER NOT NULL,
    UNIQUE (digest, kind, item)
);
CREATE INDEX marks_by_change ON marks (origin, position);

-- An inhibition is in force while any of its leases lives.
CREATE TABLE leases (
    inhibition INTEGER NOT NULL,
    grantor INTEGER NOT NULL,
    stamp INTEGER NOT NULL,
    origin INTEGER NOT NULL,
    position INTEGER NOT NULL,
    ttl_us INTEGER, -- NULL: it has ended; 0: until released
    granted_here INTEGER NOT NULL,
    PRIMARY KEY (inhibition, grantor)
) WITHOUT ROWID;
CREATE INDEX leases_by_change ON leases (origin, position);
CREATE INDEX live_leases ON leases (inhibition) WHERE ttl_us IS NOT NULL;

-- How far each stream of each broker has been read.
CREATE TABLE streams (
    id INTEGER PRIMARY KEY,
    domain TEXT, -- NULL: that of the server
    lane INTEGER NOT NULL,
    anchor_ns INTEGER NOT NULL, -- the time of the message that began the stream
    sequence INTEGER NOT NULL,  -- the last message read, and its time
    time_ns INTEGER NOT NULL
);

-- Sets of changes: those held here, those owed to a stream, and those that are stale in it.
CREATE TABLE spans (
    stream INTEGER NOT NULL, -- 0 for 'held'
    kind TEXT NOT NULL,
    origin INTEGER NOT NULL,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    PRIMARY KEY (stream, kind, origin, first)
) WITHOUT ROWID;
