-- From version 2 to 3. docs/internals/storage.md explains it.

ALTER TABLE episodes ADD COLUMN robot TEXT;

-- The start that recency and retention go by. NULL: start_time_us. Of the episodes that are here
-- already, those from over ten years ahead count as undated, unless this clock is unset itself.
ALTER TABLE episodes ADD COLUMN believed_start_us INTEGER;
UPDATE episodes SET believed_start_us = 1
WHERE strftime('%Y', 'now') >= '2020'
  AND start_time_us > strftime('%s', 'now', '+3650 days') * 1000000;
-- Segments have gained a column for the stated start. They are built again.
DELETE FROM w_segments;

ALTER TABLE site ADD COLUMN clock_us INTEGER NOT NULL DEFAULT 0; -- at the latest imprint
-- Batches of imprints that were on time less those that were ahead, and since when that is above 0.
ALTER TABLE site ADD COLUMN on_time_balance INTEGER NOT NULL DEFAULT 0;
ALTER TABLE site ADD COLUMN on_time_since_us INTEGER NOT NULL DEFAULT 0;

-- Episodes that an import made from the last line of a log, which had no line end.
CREATE TABLE unfinished_lines (
    sequence INTEGER PRIMARY KEY REFERENCES episodes,
    log_bytes INTEGER NOT NULL,
    digest INTEGER NOT NULL
);

-- What is left of episodes that were forgotten on request, so that an import can pass over them.
CREATE TABLE forgotten_runs (
    identity INTEGER NOT NULL, -- a hash of the key, or of the ID, which needs no steps
    steps INTEGER NOT NULL,
    digest INTEGER NOT NULL, -- of those steps
    PRIMARY KEY (identity, steps, digest)
) WITHOUT ROWID;

-- For those from dated logs, also what tells a part of them: ForgottenSteps in enad.proto.
CREATE TABLE forgotten_steps (
    id INTEGER PRIMARY KEY, -- a hash of the rest
    owner INTEGER NOT NULL,
    first_us INTEGER NOT NULL,
    last_us INTEGER NOT NULL,
    digests BLOB NOT NULL
);

-- Runs of forgotten episodes that w_segments may still hold, until it is written again.
CREATE TABLE w_gaps (first_sequence INTEGER PRIMARY KEY, last_sequence INTEGER NOT NULL);

-- In decisions.records, a place with the top bit set holds the place of another set, and then the
-- moves in which the two differ.
