package reach

import (
	"maps"
	"slices"
	"strings"

	"pear/internal/syntax"
	"pear/internal/testrun"
)

// Selection is the tests that have to run.
type Selection struct {
	// Why is set if all of them have to, and says what may affect any test.
	Why string
	// MustLoad lists the files with new definitions. Unless some selected test loads each, all have to run after all.
	MustLoad []string

	record *Record
	places map[string]bool
	files  map[string]bool // to name to the runner, which may have tests that the record lacks
}

// All reports whether every test has to run.
func (s *Selection) All() bool { return s.Why != "" }

func (s *Selection) everything(why string) {
	if s.Why == "" {
		s.Why = why
	}
}

// add selects some places, which reach something in a file.
func (s *Selection) add(places []place, file string) {
	for _, each := range places {
		if each == everywhere {
			s.everything("changed code in " + file + " runs on import, or for many tests at once")
		}
		s.places[s.record.Places[each]] = true
	}
}

// addFile selects all the tests of a file, or in Go of its package.
func (s *Selection) addFile(name string) {
	s.files[name], s.places[homeOf(name)] = true, true
}

// AddFunction selects the tests that reach a function.
func (s *Selection) AddFunction(f *Function, file string) { s.add(f.Reached, file) }

// addTest selects a test with those that it may need: the others of its place.
func (s *Selection) addTest(test testrun.Test) {
	for _, name := range placesAround(test) {
		if _, known := s.record.placeNames()[name]; known || name == homeOf(test.File) {
			s.places[name] = true
			return
		}
	}
}

func (r *Record) placeNames() map[string]place {
	r.numberOf("")
	return r.numbers
}

// placesAround lists the places in which a test may lie, the narrowest first.
func placesAround(test testrun.Test) (places []string) {
	if isGo(test.File) {
		outermost, _, _ := strings.Cut(test.Name, "/")
		places = append(places, homeOf(test.File)+"::"+outermost)
	}
	if strings.HasSuffix(test.File, ".py") {
		id, _, _ := strings.Cut(test.ID, "[")
		for ; len(id) > len(test.File); id = id[:max(strings.LastIndex(id, "::"), 0)] {
			places = append(places, id)
		}
	}
	return append(places, homeOf(test.File))
}

// Has reports whether one of the record's tests is selected.
func (s *Selection) Has(test testrun.Test) bool {
	return slices.ContainsFunc(placesAround(test), func(name string) bool { return s.places[name] })
}

// Job returns the files to run, of those that exist, and the tests in them that need not.
func (s *Selection) Job(exists func(name string) bool) (files, spared []string) {
	wanted := maps.Clone(s.files)
	for name := range s.places {
		wanted[strings.SplitN(name, "::", 2)[0]] = true // It may have no test as yet.
	}
	for _, test := range s.record.Report.Tests {
		if s.Has(test) {
			wanted[test.File] = true
		}
	}
	homes := map[string]bool{}
	for name := range wanted {
		homes[homeOf(name)] = true
	}
	for _, test := range s.record.Report.Tests {
		if homes[homeOf(test.File)] && !s.Has(test) {
			spared = append(spared, test.ID)
		}
	}
	files = slices.DeleteFunc(slices.Sorted(maps.Keys(wanted)), func(name string) bool { return !exists(name) })
	return files, spared
}

// Complete adds to the report of a selection what the record says of the other tests, and returns those too.
func (s *Selection) Complete(report testrun.Report) (_ testrun.Report, carried []testrun.Test) {
	ran := report.ByID()
	for _, test := range s.record.Report.Tests {
		if _, found := ran[test.ID]; !found && !s.Has(test) {
			carried = append(carried, test)
		}
	}
	report.Tests = slices.Concat(report.Tests, carried)
	slices.SortStableFunc(report.Tests, func(a, b testrun.Test) int { return strings.Compare(a.File, b.File) })
	whole := s.record.Report.Runs[0]
	if len(report.Runs) == 0 {
		report.Runs = []testrun.Run{{Runner: whole.Runner, Dir: whole.Dir, Command: whole.Command, Started: whole.Started}}
	}
	run := report.Runs[0]
	// Part of the tests cannot be expected to meet a threshold of coverage.
	run.Breaks = slices.DeleteFunc(slices.Clone(run.Breaks), testrun.Break.WantsCoverage)
	if len(run.Breaks) == 0 {
		run.Problem, run.Output = "", ""
	}
	run.Took = whole.Took
	report.Runs = []testrun.Run{run}
	return report, carried
}

// addUnsettled selects what cannot be taken from the record: what failed or broke, and what no probe can speak for.
func (s *Selection) addUnsettled() {
	r := s.record
	for _, test := range r.Report.Failing() {
		s.addTest(test)
	}
	for _, b := range r.Report.Breaks() {
		s.addFile(fileOf(b))
	}
	for _, name := range r.Unsure {
		s.addFile(name)
	}
}

// addUnseen selects the files whose tests were seen to run none of the project's code. They may get at it in some other way.
func (s *Selection) addUnseen() {
	seen := map[string]bool{}
	for _, name := range s.record.Places {
		file, _, _ := strings.Cut(name, "::")
		seen[file] = true
	}
	for _, test := range s.record.Report.Tests {
		if test.Status == testrun.Passed && !seen[homeOf(test.File)] {
			s.addFile(test.File)
		}
	}
}

// Serves reports whether a report can be the ground for later ones: it is of one run that came to its end, and names files of the tree.
func Serves(report testrun.Report, exists func(name string) bool) bool {
	if len(report.Runs) != 1 || len(report.Tests) == 0 {
		return false
	}
	for _, b := range report.Breaks() {
		if !exists(b.Path) || !b.Package && syntax.LanguageOf(b.Path) == "" {
			return false
		}
	}
	return !slices.ContainsFunc(report.Tests, func(test testrun.Test) bool { return !exists(test.File) })
}
