package experiment

import (
	"bytes"
	"crypto/rand"
	"encoding/gob"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"pear/internal/referee"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

const (
	// A failure may be the fault of something that Pear cannot see, such as a
	// database that was down, so another process believes it only this long.
	failureLife = 15 * time.Minute
	entryLife   = 3 * 24 * time.Hour
	// Past so many bytes, the cache keeps only its latest few entries.
	cacheBytes = 64 << 20
	fewEntries = 10
)

// entry is the result of a suite or a command on one tree.
type entry struct {
	Report  testrun.Report
	Problem string   // of a command
	Steps   []string // that failed in it
	Failed  bool
	Carried bool
	Author  string
	Made    time.Time
}

// cache keeps results on disk. Losing one costs only time, so it has no errors.
type cache struct {
	dir, author string
	limit       int64        // bytes
	added       atomic.Int64 // since it was last pruned
}

func newCache(stateDir string) *cache {
	return &cache{dir: filepath.Join(stateDir, "reports"), author: rand.Text(), limit: cacheBytes}
}

func (c *cache) get(key string, reuse referee.Reuse) (entry, bool) {
	if reuse == referee.Never {
		return entry{}, false
	}
	var e entry
	data, err := os.ReadFile(filepath.Join(c.dir, key))
	switch {
	case err != nil, gob.NewDecoder(bytes.NewReader(data)).Decode(&e) != nil:
		return entry{}, false
	case e.Carried && reuse < referee.CarriedOver:
		return entry{}, false
	case e.Report.HeldBack() && e.Author != c.author: // A browser may have been installed since, or a server stopped.
		return entry{}, false
	case !e.Failed, e.Author == c.author:
		return e, true
	}
	return e, reuse >= referee.AnyFailures && time.Since(e.Made) < failureLife
}

func (c *cache) put(key string, e entry) {
	e.Author, e.Made = c.author, time.Now()
	e.Report.Runs = slices.Clone(e.Report.Runs)
	for i := range e.Report.Runs {
		e.Report.Runs[i].RestPassed = false // It holds only for the run in hand.
	}
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(e) == nil {
		c.makeDir()
		_ = os.WriteFile(filepath.Join(c.dir, key), data.Bytes(), 0o600) // Half an entry cannot be decoded, and so is no entry.
	}
	if c.added.Add(int64(data.Len())) > c.limit/4 {
		c.prune()
	}
}

// makeDir does without MkdirAll, which would bring back the folder of a project that has been moved.
func (c *cache) makeDir() {
	_ = os.Mkdir(filepath.Dir(c.dir), 0o700)
	_ = os.Mkdir(c.dir, 0o700)
}

func (c *cache) drop(key string) { _ = os.Remove(filepath.Join(c.dir, key)) }

// prune drops the entries that are old, and the oldest of those that do not fit.
func (c *cache) prune() { c.pruneBefore(time.Now().Add(-entryLife)) }

// ForgetReports drops the cached results of tests that ran before a time.
func ForgetReports(ws *workspace.Workspace, before time.Time) {
	newCache(ws.StateDir()).pruneBefore(before)
	newRecords(ws.StateDir()).pruneBefore(before)
}

func (c *cache) pruneBefore(oldest time.Time) {
	c.added.Store(0)
	entries, _ := os.ReadDir(c.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if file, err := entry.Info(); err == nil {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for i, file := range files {
		if size += file.Size(); i >= fewEntries && size > c.limit || file.ModTime().Before(oldest) {
			c.drop(file.Name())
		}
	}
}
