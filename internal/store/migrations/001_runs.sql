-- +goose Up
CREATE TABLE runs (
    seq      INTEGER PRIMARY KEY,
    id       TEXT NOT NULL UNIQUE,
    workflow TEXT NOT NULL,
    title    TEXT NOT NULL,
    subject  TEXT NOT NULL,
    root     TEXT NOT NULL,
    status   TEXT NOT NULL,
    error    TEXT NOT NULL DEFAULT '',
    undone   INTEGER NOT NULL DEFAULT 0,
    created  INTEGER NOT NULL,
    updated  INTEGER NOT NULL
);

-- Apart from runs, so that listing them reads no state.
CREATE TABLE checkpoints (
    run   TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    name  TEXT NOT NULL, -- empty for the latest, else a savepoint
    state TEXT NOT NULL, -- the workflow's
    marks TEXT NOT NULL, -- the engine's
    PRIMARY KEY (run, name)
);

CREATE TABLE steps (
    run         TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    n           INTEGER NOT NULL,
    role        TEXT NOT NULL,
    task        TEXT NOT NULL,
    model       TEXT NOT NULL,
    started     INTEGER NOT NULL,
    elapsed     INTEGER NOT NULL,
    input       INTEGER NOT NULL,
    output      INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    cache_read  INTEGER NOT NULL,
    api_calls   INTEGER NOT NULL,
    cost_usd    REAL NOT NULL,
    head        TEXT NOT NULL,
    before_tree TEXT NOT NULL,
    after_tree  TEXT NOT NULL,
    notes       TEXT NOT NULL,
    ruling      TEXT NOT NULL DEFAULT 'null',
    PRIMARY KEY (run, n)
);

CREATE TABLE gates (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    run      TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    gate     TEXT NOT NULL,
    opened   INTEGER NOT NULL,
    answered INTEGER NOT NULL DEFAULT 0,
    choice   TEXT NOT NULL DEFAULT '',
    text     TEXT NOT NULL DEFAULT '',
    who      TEXT NOT NULL DEFAULT '',
    spent    INTEGER NOT NULL DEFAULT 0 -- a checkpoint holds the answer's effect
);
CREATE INDEX gates_by_run ON gates (run, spent);

-- Where the repository was when the paths above were stored.
CREATE TABLE home (root TEXT NOT NULL);
