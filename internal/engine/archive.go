package engine

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"pear/internal/store"
)

// privateDir holds files that are for the person, but not for git.
const privateDir = ".pear/runs"

// PrivatePath returns the absolute path of one of the run's git-ignored files.
func (r *Run) PrivatePath(name string) string {
	return r.Workspace.Abs(privateDir + "/" + r.ID + "-" + name)
}

// WritePrivate writes one of the run's git-ignored files.
func (r *Run) WritePrivate(name string, contents []byte) error {
	dir := r.Workspace.Abs(privateDir)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o644),
		os.WriteFile(r.PrivatePath(name), []byte(r.keys.Redact(string(contents))), 0o644),
	)
}

// Archive writes a finished run's state, steps and gates as JSON, and returns the file's path.
func (r *Run) Archive(ctx context.Context, wf Workflow) (string, error) {
	archive := struct {
		Summary
		State Workflow     `json:"state"`
		Steps []store.Step `json:"steps"`
		Gates []store.Gate `json:"gates"`
	}{State: wf}
	var summarizing, steps, gates error
	archive.Summary, summarizing = Summarize(ctx, r.store, r.record)
	archive.Status = store.Done
	archive.Steps, steps = r.store.Steps(ctx, r.ID)
	archive.Gates, gates = r.store.Gates(ctx, r.ID)
	document, err := json.MarshalIndent(archive, "", "  ")
	if err = errors.Join(err, summarizing, steps, gates); err != nil {
		return "", err
	}
	return r.PrivatePath("archive.json"), r.WritePrivate("archive.json", append(document, '\n'))
}
