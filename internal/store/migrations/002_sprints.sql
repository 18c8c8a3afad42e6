-- +goose Up
CREATE TABLE stories (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    title       TEXT NOT NULL,
    description TEXT NOT NULL,
    criteria    TEXT NOT NULL,
    status      TEXT NOT NULL,
    created     INTEGER NOT NULL,
    removed     INTEGER NOT NULL DEFAULT 0 -- gone from the backlog, but past sprints still name it
);

CREATE TABLE sprints (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    title        TEXT NOT NULL,
    description  TEXT NOT NULL DEFAULT '',
    conversation TEXT NOT NULL DEFAULT '[]',
    plan         TEXT NOT NULL DEFAULT 'null',
    closing      TEXT NOT NULL DEFAULT 'null',
    created      INTEGER NOT NULL,
    approved     INTEGER NOT NULL DEFAULT 0,
    closed       INTEGER NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX one_active_sprint ON sprints (closed) WHERE closed = 0;

CREATE TABLE sprint_stories (
    sprint       INTEGER NOT NULL REFERENCES sprints (id),
    story        INTEGER NOT NULL REFERENCES stories (id),
    position     INTEGER NOT NULL,
    item         TEXT NOT NULL DEFAULT 'null',
    spec         TEXT NOT NULL DEFAULT '',
    assertions   TEXT NOT NULL DEFAULT '[]',
    outcome      TEXT NOT NULL DEFAULT '',
    completed_by TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (sprint, story)
);

CREATE TABLE branch_notes (
    branch TEXT NOT NULL,
    story  INTEGER NOT NULL REFERENCES stories (id),
    note   TEXT NOT NULL,
    PRIMARY KEY (branch, story)
);

-- Undoing a sprint's run takes its work out of the tree, so the verdicts on it no longer hold.
-- +goose StatementBegin
CREATE TRIGGER reopen_undone_stories AFTER UPDATE OF undone ON runs
WHEN new.workflow = 'sprint' AND new.undone AND NOT old.undone
BEGIN
    UPDATE stories SET status = 'pending' WHERE id IN (
        SELECT story FROM sprint_stories JOIN sprints ON sprints.id = sprint
        WHERE sprint = new.subject AND closed = 0 AND outcome != 'by hand');
    UPDATE sprint_stories SET outcome = ''
    WHERE outcome != 'by hand' AND sprint = (SELECT id FROM sprints WHERE id = new.subject AND closed = 0);
END;
-- +goose StatementEnd
