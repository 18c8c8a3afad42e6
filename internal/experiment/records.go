package experiment

import (
	"bufio"
	"context"
	"encoding/gob"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"pear/internal/config"
	"pear/internal/reach"
	"pear/internal/referee"
	"pear/internal/workspace"
)

// This file keeps the records of reach on disk. Losing one costs only time, so it has no errors.

// keptRecords is how many of the latest trees have one, as jobs may work side by side. The tree that the work began with keeps its own.
const keptRecords = 3

// recordFormat changes with reach.Record, and with what the probes log.
const recordFormat = "reach 2"

func newRecords(stateDir string) *cache {
	return &cache{dir: filepath.Join(stateDir, "reach"), limit: 4 * cacheBytes}
}

// stored is a record, with the way from its tree to the one that it was found for.
type stored struct {
	*reach.Record
	changes []workspace.Change
}

// recordPrefix begins the names of a suite's records, for as long as a tree has the same packages and surroundings.
func (b *bench) recordPrefix(tree workspace.Tree, suite config.Suite) string {
	return b.key("", []any{recordFormat, suite, b.plans[tree].ID()}) + "-"
}

// recordNames lists the records with a prefix, the newest first.
func (l *Lab) recordNames(prefix string) (names []string) {
	entries, _ := os.ReadDir(l.records.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if file, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), prefix) {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		names = append(names, file.Name())
	}
	return names
}

// nearestRecord returns the suite's record whose tree differs least from a tree, or nil if there is none.
func (b *bench) nearestRecord(ctx context.Context, tree workspace.Tree, suite config.Suite) *stored {
	prefix := b.recordPrefix(tree, suite)
	if found := b.nearest[prefix+string(tree)]; found != nil {
		return found
	}
	var best string
	var changes []workspace.Change
	for _, name := range b.recordNames(prefix) {
		way, err := b.ws.Changes(ctx, workspace.Tree(strings.TrimPrefix(name, prefix)), tree)
		if err == nil && (best == "" || len(way) < len(changes)) { // Git may have dropped the tree since.
			best, changes = name, way
		}
	}
	if best == "" {
		return nil
	}
	file, err := os.Open(filepath.Join(b.records.dir, best))
	if err != nil {
		return nil
	}
	defer file.Close()
	found := &stored{Record: &reach.Record{}, changes: changes}
	if gob.NewDecoder(bufio.NewReader(file)).Decode(found.Record) != nil {
		return nil
	}
	b.nearest[prefix+string(tree)] = found
	return found
}

func (b *bench) keepRecord(record *reach.Record, suite config.Suite) {
	prefix := b.recordPrefix(record.Tree, suite)
	clear(b.nearest)
	b.records.makeDir()
	file, err := renameio.NewPendingFile(filepath.Join(b.records.dir, prefix+string(record.Tree)), renameio.WithTempDir(b.records.dir), renameio.WithPermissions(0o600))
	if err != nil {
		return
	}
	defer func() { _ = file.Cleanup() }()
	if gob.NewEncoder(file).Encode(record) != nil || file.CloseAtomicallyReplace() != nil {
		return
	}
	names := b.recordNames(prefix)
	bases := []string{prefix + string(b.claim.Base)}
	if b.claim.Base != "" && b.options.Start != nil { // A baseline beside an agent has no claim, and may not ask.
		bases = append(bases, prefix+string(b.options.Start()))
	}
	for _, name := range names[min(len(names), keptRecords):] {
		if !slices.Contains(bases, name) {
			b.records.drop(name)
		}
	}
}

// dropRecords forgets all that was recorded of a suite.
func (b *bench) dropRecords(tree workspace.Tree, suite config.Suite) {
	clear(b.nearest)
	for _, name := range b.recordNames(b.recordPrefix(tree, suite)) {
		b.records.drop(name)
	}
}

// stopRecording notes that probes do not work in a suite. The note lasts as long as a cached report.
func (b *bench) stopRecording(tree workspace.Tree, suite config.Suite) {
	b.dropRecords(tree, suite)
	b.cache.put(b.recordPrefix(tree, suite), entry{})
}

func (b *bench) stoppedRecording(tree workspace.Tree, suite config.Suite) bool {
	_, found := b.cache.get(b.recordPrefix(tree, suite), referee.OwnFailures)
	return found
}

// findRecord says whether a run of a version could take only the affected tests.
func (b *bench) findRecord(ctx context.Context, x referee.Experiment) (referee.Result, error) {
	if _, err := b.packagesOf(ctx, x.Version); err != nil {
		return referee.Result{}, err
	}
	return referee.Result{Recorded: b.nearestRecord(ctx, x.Version.Code, x.Suite) != nil}, nil
}
