-- +goose Up
CREATE TABLE batches (
    seq      INTEGER PRIMARY KEY,
    id       TEXT NOT NULL UNIQUE,
    status   TEXT NOT NULL,
    document TEXT NOT NULL -- what was run, and with what
);

CREATE TABLE trials (
    batch    TEXT NOT NULL REFERENCES batches (id) ON DELETE CASCADE,
    eval     TEXT NOT NULL,
    n        INTEGER NOT NULL,
    document TEXT NOT NULL, -- the result
    PRIMARY KEY (batch, eval, n)
);
