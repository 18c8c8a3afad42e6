package experiment

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/modfile"
	"golang.org/x/sync/errgroup"

	"pear/internal/checkout"
	"pear/internal/config"
	"pear/internal/probe"
	"pear/internal/project"
	"pear/internal/reach"
	"pear/internal/referee"
	"pear/internal/syntax"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// This file has a run of the tests record which of them reach which functions.

// mostRecordedFiles bounds the files of code in a suite that gets a record, as each is rewritten for every run.
const mostRecordedFiles = 8000

// recording is a record in the making.
type recording struct {
	*reach.Record
	suite   config.Suite
	sources map[string][]byte // of the files that take probes
	modules map[string]string // the paths of the Go modules, by folder
	earlier *stored           // may be nil
	partial bool              // it has inherited from the earlier one
}

// startRecording outlines a version's code, and returns nil if its suite can have no record.
func (b *bench) startRecording(ctx context.Context, x referee.Experiment) (*recording, error) {
	tree, err := b.treeOf(ctx, x.Version)
	if err != nil {
		return nil, err
	}
	if _, err := b.packagesOf(ctx, x.Version); err != nil {
		return nil, err
	}
	if !testrun.Records(x.Suite) || b.stoppedRecording(x.Version.Code, x.Suite) {
		return nil, nil
	}
	listed, err := b.list(ctx, tree)
	if err != nil {
		return nil, err
	}
	blobs := map[string]string{}
	var names []string
	for _, file := range listed.files {
		if file.Regular() && testrun.MayRun(x.Suite, file.Path) && reach.TakesProbes(file.Path) {
			names, blobs[file.Path] = append(names, file.Path), file.Blob
		}
	}
	if len(names) > mostRecordedFiles {
		return nil, nil
	}
	near := x.Version.Code
	if x.Version.Tests != "" { // A later record may owe its results to the very tests that this version is without.
		near = b.claim.Base
	}
	r := &recording{suite: x.Suite, earlier: b.nearestRecord(ctx, near, x.Suite)}
	if r.sources, err = b.files(ctx, x.Version, names); err != nil {
		return nil, err
	}
	r.modules = b.goModules(listed, x.Suite)
	names = slices.DeleteFunc(names, func(name string) bool { return path.Ext(name) == ".go" && r.moduleOf(name) == "" })
	r.Record = reach.New(tree, r.outline(names, blobs))
	return r, nil
}

// goModules reads the manifests in the checkout, if the suite is one of Go.
func (b *bench) goModules(listed *listing, suite config.Suite) map[string]string {
	modules := map[string]string{}
	for _, file := range listed.files {
		if path.Base(file.Path) == "go.mod" && project.IsSetting(file.Path) && testrun.Language(suite) == syntax.Go {
			manifest, _ := b.file(file.Path) // One that cannot be read names no module.
			modules[path.Dir(file.Path)] = modfile.ModulePath(manifest)
		}
	}
	return modules
}

func (r *recording) moduleOf(name string) string {
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		if module, found := r.modules[dir]; found || dir == "." {
			return module
		}
	}
}

// outline parses only the files that the earlier record does not have as they are.
func (r *recording) outline(names []string, blobs map[string]string) map[string]*reach.File {
	outlines := make([]*reach.File, len(names))
	var parsing errgroup.Group
	parsing.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		source, present := r.sources[name]
		if r.earlier != nil && r.earlier.Files[name].Is(blobs[name], source) {
			outlines[i] = r.earlier.Files[name].Blank()
		} else if present {
			parsing.Go(func() error {
				outlines[i] = reach.Outline(name, blobs[name], source)
				return nil
			})
		}
	}
	_ = parsing.Wait() // None fails.
	files := map[string]*reach.File{}
	for i, file := range outlines {
		if file != nil {
			files[names[i]] = file
		}
	}
	return files
}

// insertions returns the recorder's probes, by file.
func (b *bench) insertions(r *recording) map[string][]probe.Insertion {
	all := map[string][]probe.Insertion{}
	for name, file := range r.Files {
		all[name] = b.recorder.Insertions(name, r.moduleOf(name), len(r.sources[name]), len(file.Functions), file.Sites)
	}
	return all
}

// keepBytecode dates each probed Python file by its contents. Python goes by
// the date to tell whether it has compiled a file, and would else compile all anew for each run.
func (b *bench) keepBytecode(probed checkout.Overlay) (err error) {
	for name, source := range probed {
		if strings.HasSuffix(name, ".py") {
			sum := sha256.Sum256(source)
			date := time.Unix(1e9+int64(binary.BigEndian.Uint32(sum[:])>>3), 0)
			err = errors.Join(err, os.Chtimes(filepath.Join(b.checkout.Dir, name), date, date))
		}
	}
	return err
}

// readRecording adds to a recording what its run has logged, and returns the files that were loaded.
func (b *bench) readRecording(r *recording, report testrun.Report) (map[string]bool, error) {
	log, err := os.Open(b.recorder.Log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	fired, err := probe.ReadRecord(log)
	r.Report = report
	return r.Add(fired, b.checkout.Dir), err
}

// conclude keeps a recording, given the report that stood in the end, which may come from a second run without probes.
func (b *bench) conclude(ctx context.Context, r *recording, final testrun.Report) {
	listed, err := b.list(ctx, r.Tree)
	if err != nil || !reach.Serves(final, listed.hasFileOrFolder) {
		return
	}
	switch usable := r.Settle(final); {
	case !usable, !r.TellsApart() && b.isSlow(final):
		b.stopRecording(r.Tree, r.suite)
	case r.TellsApart():
		b.keepRecord(r.Record, r.suite)
	}
}

// concludeAll keeps what the head's runs have recorded, unless their results are not to be believed.
func (b *bench) concludeAll(ctx context.Context, j referee.Judgement) {
	for _, s := range j.Suites {
		r := b.recordings[b.key("", s.Suite)]
		switch {
		case s.Suspect:
			b.dropRecords(b.claim.Head, s.Suite)
		case r != nil && j.Verdict != referee.Undecided && !j.Tampered() && !b.lackedServices(s.Report):
			b.conclude(ctx, r, s.Report)
		}
	}
}

func (b *bench) isSlow(report testrun.Report) bool {
	return referee.IsSlow(report, b.options.Tests.SelectAfter.Duration)
}

// hasFileOrFolder also knows the folder by which Go names a test that no file declares.
func (l *listing) hasFileOrFolder(name string) bool {
	return l.has(name) || l.hasGoFileIn(name)
}

func (l *listing) hasGoFileIn(dir string) bool {
	return slices.ContainsFunc(l.files, func(file workspace.File) bool {
		return strings.HasSuffix(file.Path, ".go") && filepath.Dir(file.Path) == dir
	})
}
