package sprint

import (
	"context"
	"fmt"
	"slices"

	"pear/internal/engine"
	"pear/internal/store"
	"pear/internal/task"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// newProof records the work of a story that has just landed, and the tests that it turned green.
func (w *Workflow) newProof(ctx context.Context, r *engine.Run, story int64, t *task.Task, tests testrun.Report) (*store.Proof, error) {
	before, after := r.Work.Pinned(task.Start), r.Work.Tree()
	proof := &store.Proof{Run: r.ID, Before: string(before), After: string(after)}
	changes, err := r.Workspace.Changes(ctx, before, after)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		if c.Old.Blob != c.New.Blob && !r.Work.IsDocument(c.Path) {
			proof.Files = append(proof.Files, store.ProofFile{Path: c.Path, Old: c.Old.Blob, New: c.New.Blob, Seen: c.New.Blob})
		}
	}
	if r.Config.Git.Commit && len(changes) > 0 {
		proof.Commit = r.Work.Head().Commit
	}
	s, err := w.surveyOf(ctx, r)
	if err != nil {
		return nil, err
	}
	for _, test := range tests.Tests {
		if slices.Contains(t.Turned, test.ID) || slices.Contains(t.Targets, test.ID) {
			proof.Tests = append(proof.Tests, store.ProofTest{
				ID: test.ID, Name: test.Name, File: test.File, Family: test.Family, Status: string(testrun.Passed),
				Pattern: patternFor(test.Name, s.text(ctx, test.File)), Seen: s.blob(test.File),
			})
		}
	}
	name := fmt.Sprintf("%s/story-%d-", r.ID, story)
	kept := map[string]workspace.Tree{name + "before": before, name + "after": after}
	return proof, r.Workspace.KeepSnapshots(ctx, r.Work.Head().Tree, kept)
}

// noteResults puts a run of the tests on the run's tree on record, for each story that the referee has passed, in any sprint.
// Only a whole run shows that a test is missing.
func (w *Workflow) noteResults(ctx context.Context, r *engine.Run, tests testrun.Report, whole bool) error {
	if len(tests.Runs) == 0 || tests.Unreadable() != "" {
		return nil
	}
	whole = whole && !slices.ContainsFunc(tests.Runs, func(run testrun.Run) bool { return run.Partial })
	stored, err := r.Store.Sprint(ctx, w.ID)
	if err != nil {
		return err
	}
	earlier, err := r.Store.CompletedEarlier(ctx)
	if err != nil {
		return err
	}
	s, err := w.surveyOf(ctx, r)
	if err != nil {
		return err
	}
	stories := slices.Concat(stored.Stories, earlier)
	for _, e := range stories {
		if e.Proof == nil {
			continue
		}
		before := keyOf(e.Proof)
		s.note(ctx, e.Proof, othersTests(stories, e), tests, whole)
		if keyOf(e.Proof) == before {
			continue
		}
		if err := r.Store.SaveProof(ctx, e); err != nil {
			return err
		}
	}
	return w.read(ctx, r)
}

// note brings a proof up to date with a report on the survey's tree.
func (s *survey) note(ctx context.Context, proof *store.Proof, others []store.ProofTest, tests testrun.Report, whole bool) {
	byID, complete := tests.ByID(), true
	for i := range proof.Tests {
		own := &proof.Tests[i]
		result, ran := byID[own.ID]
		if !ran {
			result, ran = s.successor(ctx, *proof, *own, others, tests)
		}
		switch {
		case ran:
			own.ID, own.File, own.Status = result.ID, result.File, string(result.Status)
		case s.declares(ctx, *own) && slices.ContainsFunc(tests.Breaks(), func(b testrun.Break) bool { return b.Covers(own.File) }):
			own.Status = string(testrun.Failed)
		case whole:
			own.Status = missing
		default:
			complete = false
			continue
		}
		own.Seen = s.blob(own.File)
	}
	if !complete {
		return
	}
	for i, f := range proof.Files {
		proof.Files[i].Seen = s.blob(f.Path)
	}
}

// successor finds a test that has another id now: it has moved to another file, or is a generated case whose name varies.
func (s *survey) successor(ctx context.Context, proof store.Proof, own store.ProofTest, others []store.ProofTest, tests testrun.Report) (testrun.Test, bool) {
	homes := append(s.newHomes(ctx, proof, own, others), own.File)
	alike := slices.DeleteFunc(slices.Clone(tests.Tests), func(test testrun.Test) bool {
		if own.Family != "" && test.Family == own.Family && test.File == own.File {
			return s.blob(own.File) != own.Seen // After an edit, the case may really be gone.
		}
		return test.Name != own.Name || !slices.Contains(homes, test.File)
	})
	if len(alike) == 0 {
		return testrun.Test{}, false
	}
	failing := slices.IndexFunc(alike, func(test testrun.Test) bool { return test.Status == testrun.Failed })
	return alike[max(failing, 0)], true
}
