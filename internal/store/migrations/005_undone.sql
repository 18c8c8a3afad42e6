-- +goose Up
ALTER TABLE runs ADD COLUMN hint TEXT NOT NULL DEFAULT ''; -- what to do about the error
ALTER TABLE steps ADD COLUMN dropped_tree TEXT NOT NULL DEFAULT '';

-- What came after a savepoint is undone when its run goes back there.
ALTER TABLE checkpoints ADD COLUMN saved INTEGER NOT NULL DEFAULT 0;
ALTER TABLE steps ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;
ALTER TABLE gates ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;
