package experiment

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pear/internal/workspace"
)

// artifactBytes bounds each of the two kinds of folder: that of the latest tests, and those of the runs together.
const artifactBytes = 200 << 20

// Artifacts is where the screenshots and traces of browser tests are kept. Losing one changes no verdict.
type Artifacts struct{ dir string }

// ArtifactsOf returns those of a repository.
func ArtifactsOf(ws *workspace.Workspace) Artifacts {
	return Artifacts{filepath.Join(ws.StateDir(), "browser")}
}

// latest holds those of every test that ran lately, held-out ones too. No agent sees it.
func (a Artifacts) latest() string { return filepath.Join(a.dir, "latest") }

// OfRun returns the folder of those that a run's findings and report name.
func (a Artifacts) OfRun(run string) string { return filepath.Join(a.dir, "runs", run) }

// Keep gives a run a file that a test has left, and returns its new path, or "" if it is gone.
func (a Artifacts) Keep(run, file string) string {
	if file == "" {
		return ""
	}
	kept := filepath.Join(a.OfRun(run), filepath.Base(file))
	data, err := os.ReadFile(filepath.Join(a.latest(), filepath.Base(file)))
	if err != nil || os.MkdirAll(a.OfRun(run), 0o700) != nil || os.WriteFile(kept, data, 0o600) != nil {
		return ""
	}
	prune(filepath.Dir(a.OfRun(run)), artifactBytes, time.Time{})
	return kept
}

// Forget removes the files of some runs, and those that no run names and are older than a time.
func (a Artifacts) Forget(runs []string, before time.Time) {
	for _, run := range runs {
		_ = os.RemoveAll(a.OfRun(run))
	}
	prune(a.latest(), artifactBytes, before)
}

// prune removes the files under a folder that are old, and the oldest of those that do not fit.
func prune(dir string, limit int64, oldest time.Time) {
	type file struct {
		path string
		fs.FileInfo
	}
	var files []file
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil //nolint:nilerr // Another process may be pruning too.
		}
		if info, err := entry.Info(); err == nil {
			files = append(files, file{path, info})
		}
		return nil
	})
	slices.SortFunc(files, func(a, b file) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for _, f := range files {
		size += f.Size()
		if size > limit || f.ModTime().Before(oldest) {
			_ = os.Remove(f.path)
		}
	}
}

// trim holds the latest files to their bound. They last as long as the cached reports that name them.
func (a Artifacts) trim() { prune(a.latest(), artifactBytes, time.Now().Add(-entryLife)) }
