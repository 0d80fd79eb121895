-- From version 2 to 3. docs/storage.md explains it.

ALTER TABLE episodes ADD COLUMN robot TEXT;
