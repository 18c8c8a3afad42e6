-- +goose Up
ALTER TABLE sprint_stories ADD COLUMN proof TEXT NOT NULL DEFAULT 'null';      -- the work and the tests that its outcome rests on
ALTER TABLE sprint_stories ADD COLUMN planned_as TEXT NOT NULL DEFAULT 'null'; -- the words that its item was made for
ALTER TABLE sprint_stories ADD COLUMN at_close TEXT NOT NULL DEFAULT 'null';   -- how it stood when the sprint closed
ALTER TABLE sprint_stories ADD COLUMN accepted INTEGER NOT NULL DEFAULT 0;     -- a person has approved its specification
ALTER TABLE sprint_stories ADD COLUMN revised INTEGER NOT NULL DEFAULT 0;      -- when a person last changed it
ALTER TABLE sprints ADD COLUMN planned TEXT NOT NULL DEFAULT '[]';             -- the stories that its plan was made for
ALTER TABLE stories ADD COLUMN rank INTEGER NOT NULL DEFAULT 0;                -- its place in the backlog

UPDATE stories SET rank = id;
UPDATE sprint_stories SET
    accepted = (SELECT approved != 0 FROM sprints WHERE id = sprint),
    revised = (SELECT revised FROM sprints WHERE id = sprint);

CREATE TEMPORARY VIEW words AS
SELECT id, json_object('title', title, 'description', description, 'criteria', json(criteria)) AS document FROM stories;
UPDATE sprint_stories SET planned_as = (SELECT document FROM words WHERE id = story) WHERE item != 'null';
-- Only the recommendation says that a closed sprint's story had been reworded.
UPDATE sprint_stories SET at_close = json_object('words', json((SELECT document FROM words WHERE id = story)))
WHERE outcome != '' AND sprint IN (SELECT id FROM sprints WHERE closing LIKE '%changed after being completed%');
DROP VIEW words;

-- The steps know which tests turned green for a story.
UPDATE sprint_stories SET proof = (
    SELECT json_object('run', steps.run, 'tests', json((
        SELECT json_group_array(json_object('id', value, 'name', value, 'status', 'passed')) FROM json_each(ruling, '$.turned'))))
    FROM steps JOIN runs ON runs.id = steps.run
    WHERE workflow = 'sprint' AND subject = CAST(sprint AS TEXT) AND task = ended_as ->> 'title' AND ruling ->> 'verdict' = 'verified'
    UNION ALL SELECT 'null'
    ORDER BY 1 DESC LIMIT 1
) WHERE outcome = 'verified';
