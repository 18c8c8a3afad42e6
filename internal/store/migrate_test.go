package store

import (
	"io/fs"
	"testing"

	"pear/internal/text"

	"github.com/pressly/goose/v3"
)

// firstRelease fills the tables of migrations 1 to 3, as Pear's first release did.
const firstRelease = `
INSERT INTO stories VALUES
	(1, 'Tax', 'At 20%.', '[{"text":"It rounds","ticked_by":"Ann"}]', 'completed', 1, 0),
	(2, 'Euros', '', '[]', 'in progress', 1, 0);
INSERT INTO sprints (id, title, plan, created, approved, closed) VALUES (1, 'Past', 'null', 1, 1, 2), (2, 'Now', '{}', 3, 4, 0);
INSERT INTO sprint_stories (sprint, story, position, spec, assertions, outcome) VALUES
	(1, 1, 0, '', '[]', 'verified'), (1, 2, 1, '', '[]', ''), (2, 2, 0, 'Convert.', '[{"id":"2.1"}]', '');
INSERT INTO runs VALUES (1, 'abcd', 'spiral', 'Decay', '', '/tree', 'failed', 'stuck', 0, 1, 2);
INSERT INTO runs VALUES (2, 'past', 'sprint', 'Past', '1', '/tree', 'done', '', 0, 1, 2);
INSERT INTO steps VALUES ('past', 1, 'implementer', 'Tax', '', 1, 0, 0, 0, 0, 0, 0, 0, '', 'a', 'b', '', '{"verdict":"verified","turned":["TestTax"]}');
INSERT INTO checkpoints VALUES ('abcd', '', '{}', '{}'), ('abcd', 'pass-1', '{"pass":1}', '{}');
INSERT INTO steps VALUES ('abcd', 1, 'scoper', '', '', 1, 0, 0, 0, 0, 0, 0, 0, '', 'a', 'b', 'Done.', 'null');
`

func TestAStoreOfTheFirstReleaseOpensWhole(t *testing.T) {
	ctx, old := t.Context(), &Store{dir: t.TempDir()}
	must(t, old.connect())
	files, err := fs.Sub(migrations, "migrations")
	must(t, err)
	provider, err := goose.NewProvider(goose.DialectSQLite3, old.db, files)
	must(t, err)
	_, err = provider.UpTo(ctx, 3)
	must(t, err)
	_, err = old.db.Exec(firstRelease)
	must(t, err)
	must(t, old.db.Close())

	s, err := Open(ctx, old.dir, text.Redactor{})
	must(t, err)
	defer s.Close()
	active, err := s.ActiveSprint(ctx)
	must(t, err)
	if e := active.Stories[0]; active.Stage != Approved || e.Lapsed || e.Spec != "Convert." || len(e.Assertions) != 1 {
		t.Errorf("the active sprint is %+v", active)
	}
	stories, err := s.Stories(ctx)
	must(t, err)
	for _, story := range stories {
		if story.Changed {
			t.Errorf("%s counts as changed", story.Title)
		}
		story.Title = "Other words"
		must(t, s.UpdateStory(ctx, story, true))
	}
	past, err := s.Sprint(ctx, 1)
	must(t, err)
	if e := past.Stories[0]; e.Title != "Tax" || e.Description != "At 20%." || e.Criteria[0].TickedBy != "Ann" || e.Outcome != "verified" || past.Stories[1].Title != "Euros" {
		t.Errorf("the closed sprint is %+v", past)
	}
	if proof := past.Stories[0].Proof; proof == nil || proof.Run != "past" || len(proof.Tests) != 1 || proof.Tests[0].ID != "TestTax" {
		t.Errorf("the verified story's proof is %+v", proof)
	}
	if story, err := s.Story(ctx, 1); !story.Changed {
		t.Errorf("the reworded story is %+v (%v)", story, err)
	}

	stuck, err := s.Run(ctx, "abcd")
	must(t, err)
	must(t, s.Undo(ctx, Undo{Run: stuck, Savepoint: "pass-1"}))
	if steps, err := s.StandingSteps(ctx, "abcd"); len(steps) != 1 || steps[0].Notes != "Done." {
		t.Errorf("the steps are %+v (%v)", steps, err)
	}
	if run, err := s.Run(ctx, "abcd"); run.Error != "stuck" {
		t.Errorf("the run is %+v (%v)", run, err)
	}
}
