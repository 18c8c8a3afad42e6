package plan

import (
	"slices"
	"testing"
)

func TestUnlockNamesTests(t *testing.T) {
	for line, want := range map[string][]string{
		"a_test.go::TestA b_test.go::TestB and c_test.go":   {"a_test.go::TestA", "b_test.go::TestB", "c_test.go"},
		"test/a.test.js::adds and subtracts, tests/data/**": {"test/a.test.js::adds and subtracts", "tests/data/**"},
		"`a.test.js::adds, then rounds`":                    {"a.test.js::adds, then rounds"},
		"tests/{a,b}_test.py::TestCart::test_total":         {"tests/{a,b}_test.py::TestCart::test_total"},
	} {
		if got := globs(line); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
