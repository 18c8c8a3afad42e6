package pair

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"

	"pear/internal/engine"
	"pear/internal/report"
	"pear/internal/store"
)

// privateDir holds files that are for the person, but not for git.
const privateDir = ".pear/runs"

// privatePath returns the absolute path of one of the run's git-ignored files.
func privatePath(r *engine.Run, name string) string {
	return r.Workspace.Abs(privateDir + "/" + r.ID + "-" + name)
}

func writePrivate(r *engine.Run, name string, contents []byte) error {
	dir := r.Workspace.Abs(privateDir)
	if err := r.Workspace.MakeDirs(dir, 0o755); err != nil {
		return err
	}
	// A file that a kill left half written would pass for the person's edit.
	return errors.Join(
		r.Workspace.ReplaceFile(filepath.Join(dir, ".gitignore"), []byte("*\n")),
		r.Workspace.ReplaceFile(privatePath(r, name), []byte(r.Workspace.Secrets().Safe(string(contents)))),
	)
}

// archive writes the finished run's state, steps and gates as JSON, and returns the file's path.
func (p *Pair) archive(ctx context.Context, r *engine.Run) (string, error) {
	archive := struct {
		report.Summary
		State Pair         `json:"state"`
		Steps []store.Step `json:"steps"`
		Gates []store.Gate `json:"gates"`
	}{State: *p}
	record, reading := r.Store.Run(ctx, r.ID)
	var summarizing, steps, gates error
	archive.Summary, summarizing = report.Summarize(ctx, r.Store, record)
	archive.Status, archive.State.Phase = store.Done, engine.Done
	archive.Steps, steps = r.Store.Steps(ctx, r.ID)
	archive.Gates, gates = r.Store.Gates(ctx, r.ID)
	document, err := json.MarshalIndent(archive, "", "  ")
	if err = errors.Join(err, reading, summarizing, steps, gates); err != nil {
		return "", err
	}
	return privatePath(r, "archive.json"), writePrivate(r, "archive.json", append(document, '\n'))
}
