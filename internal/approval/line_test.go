package approval

import (
	"errors"
	"slices"
	"testing"
)

func TestALineListsFilesAndTests(t *testing.T) {
	for line, want := range map[string][]string{
		"a_test.go::TestA b_test.go::TestB and c_test.go":   {"a_test.go::TestA", "b_test.go::TestB", "c_test.go"},
		"test/a.test.js::adds and subtracts, tests/data/**": {"test/a.test.js::adds and subtracts", "tests/data/**"},
		"a.test.js::adds (big) 'sums' and b.test.js":        {"a.test.js::adds (big) 'sums'", "b.test.js"},
		"a.test.js::reads but not b.test.js":                {"a.test.js::reads but not b.test.js"},
		"`a.test.js::adds, then rounds`, \"my tests/\".":    {"a.test.js::adds, then rounds", "my tests/"},
		"tests/{a,b}_test.py::TestCart::test_total":         {"tests/{a,b}_test.py::TestCart::test_total"},
		"a_test.go::TestA (renamed); spec":                  {"a_test.go::TestA", "spec"},
		"app/(shop)/a.test.ts.":                             {"app/(shop)/a.test.ts"},
		"None.":                                             nil,
		"none (all are new)":                                nil,
	} {
		if got, err := ParseLine(line); err != nil || !slices.Equal(got.Names(), want) {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestProseUnlocksNothing(t *testing.T) {
	for _, line := range []string{
		"no existing tests", "not tests/", "nothing in `tests/`", "everything except `tests/core`", "no, tests",
		"tests/** (but not tests/core)", "tests/ must stay as it is", "existing tests", "a_test.go::TestA must not change",
	} {
		if got, err := ParseLine(line); got != nil || !errors.Is(err, ErrProse) {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
	}
}

func TestAnEmptyOrBrokenPatternIsAnError(t *testing.T) {
	for _, line := range []string{`""`, "a_test.go, ` `", "::TestA", "a_test.go::", "tests/[a"} {
		if got, err := ParseLine(line); got != nil || err == nil || errors.Is(err, ErrProse) {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
	}
}

func TestATitleSparesItsNamesakes(t *testing.T) {
	set := Set{{Files: "cart.test.js", Test: "adds up"}}
	for _, c := range []struct {
		names []string
		want  bool
	}{
		{[]string{"count > adds up"}, true},
		{[]string{"count > adds up", "adds up"}, false},
		{[]string{"count > adds up", "total > adds up"}, false},
	} {
		if got := set.Picks("cart.test.js", "count > adds up", c.names); got != c.want {
			t.Errorf("among %q: got %v", c.names, got)
		}
	}
}
