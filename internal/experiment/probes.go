package experiment

import (
	"cmp"
	"context"
	"crypto/sha256"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/checkout"
	"pear/internal/config"
	"pear/internal/probe"
	"pear/internal/project"
	"pear/internal/referee"
	"pear/internal/syntax"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// A change that is larger than this is generated or copied, and gets no probes.
const (
	mostProbedFiles = 200
	mostProbedBytes = 512 << 10
)

func (b *bench) planter() probe.Planter {
	return probe.Planter{Secret: b.mark, Log: filepath.Join(b.checkout.Slot(), "reached")}
}

// probedFiles returns the files with the probes of an experiment and of a recording, which may be nil.
// It notes in the result which files and functions have the experiment's.
func (b *bench) probedFiles(ctx context.Context, x referee.Experiment, r *recording, result *referee.Result) (checkout.Overlay, error) {
	if x.Probes == referee.InStatements {
		found, err := b.surveyFor(ctx, x)
		if err != nil {
			return nil, err
		}
		result.Probed = slices.Sorted(maps.Keys(found.probed))
		return found.probed, nil
	}
	insertions, sources := map[string][]probe.Insertion{}, map[string][]byte{}
	if r != nil {
		insertions, sources = b.insertions(r), maps.Clone(r.sources)
	}
	if x.Probes == referee.InFunctions {
		found, err := b.findFunctions(ctx)
		if err != nil {
			return nil, err
		}
		result.Functions = &found.Functions
		for path, bodies := range found.bodiesFor(x.Suite) {
			sources[path] = found.sources[path]
			insertions[path] = append(insertions[path], b.planter().Insertions(path, sources[path], bodies)...)
			result.Probed = append(result.Probed, path)
		}
		slices.Sort(result.Probed)
	}
	overlay := checkout.Overlay{}
	if r != nil {
		for dir := range r.modules {
			overlay[filepath.Join(dir, probe.GoHelper)] = b.recorder.Go()
		}
	}
	for path, each := range insertions {
		overlay[path] = probe.Insert(sources[path], each)
	}
	return overlay, nil
}

func (b *bench) layProbes(probed checkout.Overlay, r *recording) error {
	if len(probed) == 0 && r == nil {
		return nil
	}
	for _, log := range append(b.recorder.Logs(), b.planter().Log) {
		if err := os.WriteFile(log, nil, 0o600); err != nil {
			return err
		}
	}
	if err := b.checkout.Lay(probed); err != nil {
		return err
	}
	return b.keepBytecode(probed)
}

func (b *bench) readProbes() map[int][]string {
	log, _ := os.ReadFile(b.planter().Log) // Without it nothing was seen to load.
	return probe.Read(strings.ReplaceAll(string(log), b.checkout.Dir+"/", ""))
}

// functions are those of the head that get probes.
type functions struct {
	referee.Functions
	bodies  []*syntax.Node // of each in the list
	sources map[string][]byte
}

// bodiesFor returns, for each file that a suite may run, its functions by the numbers of their probes.
func (f *functions) bodiesFor(suite config.Suite) map[string]map[int]*syntax.Node {
	byFile := map[string]map[int]*syntax.Node{}
	for i, function := range f.List {
		if testrun.Language(suite) == "" || !testrun.MayRun(suite, function.Path) {
			continue
		}
		if byFile[function.Path] == nil {
			byFile[function.Path] = map[int]*syntax.Node{}
		}
		byFile[function.Path][i+1] = f.bodies[i]
	}
	return byFile
}

// findFunctions compares the code before the work with the head's.
func (b *bench) findFunctions(ctx context.Context) (*functions, error) {
	if b.functions != nil {
		return b.functions, nil
	}
	start := cmp.Or(b.claim.Start, b.claim.Base)
	files, err := b.codeToProbe(ctx, start)
	if err != nil {
		return nil, err
	}
	// Migrations have run before any probe is laid, or are not run again at all.
	files = slices.DeleteFunc(files, func(c workspace.Change) bool { return project.IsMigration(c.Path) })
	if len(files) > mostProbedFiles {
		return &functions{Functions: referee.Functions{Unread: true}}, nil
	}
	before, named, err := b.functionsBefore(ctx, start, files)
	if err != nil {
		return nil, err
	}
	found := &functions{}
	if found.sources, err = b.files(ctx, b.head(), workspace.Paths(files)); err != nil {
		return nil, err
	}
	for _, file := range files {
		if !file.New.Regular() {
			continue
		}
		callables, ok := functionsIn(file.Path, found.sources[file.Path])
		found.Unread = found.Unread || !ok
		for _, f := range callables {
			if before[f.Code] > 0 {
				before[f.Code]--
				continue
			}
			added := f.Name != "" && !named[f.Name]
			found.List = append(found.List, referee.Function{Name: f.Name, Path: file.Path, First: f.First, Last: f.Last, End: f.Body.End, Added: added})
			found.bodies = append(found.bodies, f.Body)
		}
	}
	b.functions = found
	return found, nil
}

// codeToProbe lists the changed code. Tests for code that works already may run any, so there all counts as new.
func (b *bench) codeToProbe(ctx context.Context, start workspace.Tree) (files []workspace.Change, err error) {
	if b.claim.Kind == referee.Coverage {
		listed, err := b.list(ctx, b.claim.Head)
		if err != nil {
			return nil, err
		}
		for _, file := range listed.files {
			if !project.IsInstalled(file.Path) {
				files = append(files, workspace.Change{Path: file.Path, New: file.Entry})
			}
		}
	} else if files, err = b.ws.Changes(ctx, start, b.claim.Head); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(files, func(c workspace.Change) bool {
		return syntax.LanguageOf(c.Path) == "" || project.IsTest(c.Path) || project.IsSetting(c.Path)
	}), nil
}

// functionsBefore counts the functions that some files had by their code, and lists their names.
func (b *bench) functionsBefore(ctx context.Context, start workspace.Tree, files []workspace.Change) (map[[sha256.Size]byte]int, map[string]bool, error) {
	counts, names := map[[sha256.Size]byte]int{}, map[string]bool{}
	for _, file := range files {
		if !file.Old.Regular() {
			continue
		}
		source, err := b.ws.ReadCode(ctx, start, file.Path)
		if err != nil {
			return nil, nil, err
		}
		callables, _ := functionsIn(file.Path, source)
		for _, f := range callables {
			counts[f.Code]++
			names[f.Name] = true
		}
	}
	return counts, names, nil
}

func functionsIn(path string, source []byte) ([]syntax.Callable, bool) {
	if source == nil || len(source) > mostProbedBytes {
		return nil, false
	}
	return syntax.Parse(path, source).Functions()
}
