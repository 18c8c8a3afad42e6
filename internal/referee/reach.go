package referee

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/checkout"
	"pear/internal/config"
	"pear/internal/probe"
	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/testrun"
	"pear/internal/text"
)

// A change that is larger than this is generated or copied, and gets no probes.
const (
	mostProbedFiles = 200
	mostProbedBytes = 512 << 10
)

// reach is what the probes saw of the changed functions.
type reach struct {
	functions []changedFunction
	unread    bool // some changed code could not be read for functions
}

// changedFunction is a function that the change added or altered. Its probe's number is its index plus one.
type changedFunction struct {
	syntax.Callable
	path    string
	added   bool     // no changed file had a function of its name
	watched bool     // a run had a working probe in it
	places  []string // from which it was run; see probe.Read
}

// findChangedFunctions compares the code before the work with the head's, which the checkout holds.
func (t *trial) findChangedFunctions(ctx context.Context) error {
	t.reach = &reach{}
	start := cmp.Or(t.Start, t.Base)
	changes, err := t.ws.Changes(ctx, start, t.Head)
	if err != nil {
		return err
	}
	before, named, files := map[[sha256.Size]byte]int{}, map[string]bool{"": true}, 0
	for _, change := range changes {
		if syntax.LanguageOf(change.Path) == "" || project.IsTest(change.Path) || project.IsSetting(change.Path) {
			continue
		} else if files++; files > mostProbedFiles {
			t.reach = &reach{unread: true}
			return nil
		}
		if change.Old.Regular() {
			source, err := t.ws.Read(ctx, start, change.Path)
			if err != nil {
				return err
			}
			functions, _ := functionsIn(change.Path, source)
			for _, function := range functions {
				before[function.Code]++
				named[function.Name] = true
			}
		}
		if change.New.Regular() {
			source, err := os.ReadFile(filepath.Join(t.checkout.Dir, change.Path))
			functions, ok := functionsIn(change.Path, source)
			t.reach.unread = t.reach.unread || err != nil || !ok
			for _, function := range functions {
				t.reach.functions = append(t.reach.functions, changedFunction{Callable: function, path: change.Path})
			}
		}
	}
	t.reach.functions = slices.DeleteFunc(t.reach.functions, func(f changedFunction) bool {
		before[f.Code]--
		return before[f.Code] >= 0
	})
	for i, f := range t.reach.functions {
		t.reach.functions[i].added = !named[f.Name]
	}
	return nil
}

func functionsIn(path string, source []byte) ([]syntax.Callable, bool) {
	if len(source) > mostProbedBytes {
		return nil, false
	}
	return syntax.Parse(path, source).Functions()
}

func (t *trial) planter() probe.Planter {
	return probe.Planter{Secret: t.secret, Log: filepath.Join(t.checkout.Slot(), "reached")}
}

// plantProbes lays probes in the changed functions that a suite may run, and returns the files that have them.
func (t *trial) plantProbes(ctx context.Context, suite config.Suite) (checkout.Overlay, error) {
	if kinds[t.Kind].authors {
		return nil, nil
	}
	if t.reach == nil {
		if err := t.findChangedFunctions(ctx); err != nil {
			return nil, err
		}
	}
	byFile, overlay := map[string]map[int]*syntax.Node{}, checkout.Overlay{}
	for i, f := range t.reach.functions {
		if testrun.Language(suite) == "" || !testrun.MayRun(suite, f.path) {
			continue
		} else if byFile[f.path] == nil {
			byFile[f.path] = map[int]*syntax.Node{}
		}
		byFile[f.path][i+1] = f.Body
	}
	for path, functions := range byFile {
		source, err := os.ReadFile(filepath.Join(t.checkout.Dir, path))
		if err != nil {
			return nil, err
		}
		overlay[path] = t.planter().Plant(path, source, functions)
	}
	if len(overlay) == 0 {
		return nil, nil
	}
	return overlay, cmp.Or(os.WriteFile(t.planter().Log, nil, 0o600), t.checkout.Lay(overlay))
}

// readProbes notes what a run reached in the probed files. If not even one was seen to load, probes do not work here.
func (t *trial) readProbes(probed checkout.Overlay) {
	places := t.probeLog()
	for i, f := range t.reach.functions {
		if probed[f.path] != nil && len(places[probe.Loaded]) > 0 {
			f.watched, f.places = true, append(f.places, places[i+1]...)
			t.reach.functions[i] = f
		}
	}
}

func (t *trial) probeLog() map[int][]string {
	log, _ := os.ReadFile(t.planter().Log) // Without it nothing was seen to load.
	return probe.Read(strings.ReplaceAll(string(log), t.checkout.Dir+"/", ""))
}

// whole reports whether all of the changed code was watched.
func (r *reach) whole() bool {
	return r != nil && !r.unread && !slices.ContainsFunc(r.functions, func(f changedFunction) bool { return !f.watched })
}

// missed reports whether there are changed functions, and some tests were seen to run none of them.
func (e *evidence) missed(tests []testrun.Test) bool {
	if !e.reach.whole() || len(e.reach.functions) == 0 {
		return false
	}
	others := e.placesApartFrom(tests)
	return !slices.ContainsFunc(e.reach.functions, func(f changedFunction) bool {
		return slices.ContainsFunc(f.places, func(place string) bool { return place == "" || !others[place] })
	})
}

// placesApartFrom returns the places from which none of some tests fires a probe.
func (e *evidence) placesApartFrom(tests []testrun.Test) map[string]bool {
	others := map[string]bool{}
	for _, test := range e.head.Tests {
		others[test.File], others[outermost(test)] = true, true
	}
	for _, test := range tests {
		others[test.File], others[outermost(test)] = false, false
	}
	return others
}

// outermost returns a test's name, or for a subtest in Go, its top-level test's.
func outermost(test testrun.Test) string {
	if name, _, _ := strings.Cut(test.Name, "/"); syntax.LanguageOf(test.File) == syntax.Go {
		return name
	}
	return test.Name
}

// describeChanged names the changed functions, with their places.
func (r *reach) describeChanged() string {
	var names []string
	for _, f := range r.functions {
		names = append(names, fmt.Sprintf("%s (%s:%d)", cmp.Or(f.Name, "a function"), f.path, f.First))
	}
	return text.Some(names)
}

// checkReach names the changed functions that no test runs, but not those inside one that it has named.
func checkReach(e *evidence, j *Judgement) {
	if e.reach == nil || len(j.Findings) > 0 {
		return
	}
	var named changedFunction
	for _, f := range e.reach.functions {
		if !f.watched || len(f.places) > 0 || f.path == named.path && f.Body.End <= named.Body.End {
			continue
		}
		named = f
		lines := fmt.Sprintf("lines %d to %d", f.First, f.Last)
		if f.First == f.Last {
			lines = fmt.Sprintf("line %d", f.First)
		}
		j.warn(Finding{Check: "reach", Path: f.path, Line: f.First, Message: fmt.Sprintf("no test runs %s (%s)", cmp.Or(f.Name, "this function"), lines)})
	}
}
