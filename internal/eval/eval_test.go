package eval

import (
	"maps"
	"testing"
	"testing/fstest"

	"pear/internal/testrun"
)

func TestSwitchOn(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"a.spec.js", "xtest('a'); xit ('b'); xdescribe.each([])", "test('a'); it ('b'); describe.each([])"},
		{"a.spec.js", "exit(1); test.skip('too slow'); const xtest = 1", "exit(1); test.skip('too slow'); const xtest = 1"},
		{"tests/a.rs", "#[test]\n  #[ignore]\n#[ignore = \"later\"] fn ignore() {}", "#[test]\n  \n fn ignore() {}"},
		{"a_test.py", "xtest(1)", "xtest(1)"},
	} {
		if got := switchOn(c.name, c.source); got != c.want {
			t.Errorf("%q became %q", c.source, got)
		}
	}
}

func TestReferenceTakesTheSolutionsPlaces(t *testing.T) {
	listed := listing{Solution: []string{"src/a.h", "src/a.cpp", "src/b.cpp"}, Example: []string{".meta/b.cpp", ".meta/example.cpp", ".meta/example.h", ".meta/more.cpp"}}
	all := files{"src/a.cpp": {executable: true}, ".meta/Cargo-example.toml": {data: "manifest"}}
	for _, name := range listed.Example {
		all[name] = file{data: name}
	}
	want := files{
		"src/a.h": {data: ".meta/example.h"}, "src/a.cpp": {".meta/example.cpp", true}, "src/b.cpp": {data: ".meta/b.cpp"},
		"src/more.cpp": {data: ".meta/more.cpp"}, "Cargo.toml": {data: "manifest"},
	}
	if got := listed.reference(all); !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestCensusFailsWhatWasSkippedOrIsMissing(t *testing.T) {
	report := func(statuses ...testrun.Status) (r testrun.Report) {
		for i, status := range statuses {
			r.Tests = append(r.Tests, testrun.Test{ID: string(rune('a' + i)), Status: status})
		}
		return r
	}
	const passed, skipped = testrun.Passed, testrun.Skipped
	got := tally(census(report(passed, skipped, skipped), report(passed, skipped, passed, passed)))
	if got.Passed != 1 || got.Failed != 2 || got.Total != 4 {
		t.Errorf("got %+v", got)
	}
}

func TestCensusAllowsGeneratedNames(t *testing.T) {
	cases := func(ids ...string) (r testrun.Report) {
		for _, id := range ids {
			r.Tests = append(r.Tests, testrun.Test{ID: id, Family: "TestRandom", Status: testrun.Passed})
		}
		return r
	}
	if !passes(census(cases("17", "4"), cases("9", "4"))) || passes(census(cases("17"), cases("9", "4"))) {
		t.Error("a family must keep its size, though not its names")
	}
}

func FuzzReadExercise(f *testing.F) {
	f.Add(`{"files": {"solution": ["a.go"], "test": ["a_test.go"], "example": [".meta/example.go"]}}`)
	f.Add("\ufeff" + `{"files": {"solution": [".meta/example.go"]}}`)
	f.Fuzz(func(t *testing.T, config string) {
		folder := fstest.MapFS{exerciseConfig: {Data: []byte(config)}, ".docs/instructions.md": {Data: []byte("Do it.")}, ".meta/example.go": {}, "a.go": {}, "a_test.go": {}}
		if e, err := readExercise(folder, "a"); err == nil && (e.start.has(".meta/example.go") || e.start.has("a_test.go") == e.hidden.has("a_test.go")) {
			t.Errorf("the start holds %q", e.start.names())
		}
	})
}

func TestFolderIsReadHoweverItWasSaved(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		e, err := readFolder(fstest.MapFS{
			taskFile:           {Data: []byte("\ufeff# Count" + end + "Count them." + end)},
			settingsFile:       {Data: []byte("plan_first = true" + end + "setup = 'make'" + end)},
			"hidden/a_test.go": {},
		}, "a")
		if err != nil || e.Title != "Count" || e.task != "# Count\nCount them." || e.settings.Setup != "make" {
			t.Errorf("with %q: got %+v, %v", end, e, err)
		}
	}
}
