-- +goose Up
-- A specification and a verdict belong to the words that they were made for.
ALTER TABLE sprint_stories ADD COLUMN specified_as TEXT NOT NULL DEFAULT 'null';
ALTER TABLE sprint_stories ADD COLUMN ended_as TEXT NOT NULL DEFAULT 'null'; -- when it was completed, or else when the sprint closed
ALTER TABLE sprints ADD COLUMN revised INTEGER NOT NULL DEFAULT 0; -- when a person last changed its stories

CREATE TEMPORARY VIEW words AS
SELECT id, json_object('title', title, 'description', description, 'criteria', json(criteria)) AS document FROM stories;
UPDATE sprint_stories SET specified_as = (SELECT document FROM words WHERE id = story) WHERE spec != '';
UPDATE sprint_stories SET ended_as = (SELECT document FROM words WHERE id = story)
WHERE outcome != '' OR sprint IN (SELECT id FROM sprints WHERE closed != 0);
DROP VIEW words;

ALTER TABLE stories ADD COLUMN origin TEXT NOT NULL DEFAULT ''; -- a digest of the task that it was imported from
