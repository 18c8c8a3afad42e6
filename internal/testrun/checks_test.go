package testrun

import (
	"fmt"
	"testing"
)

func TestATestCommandThatMayDoMoreIsACheck(t *testing.T) {
	type files = map[string]string
	for want, all := range map[string][]files{
		"[npm test]": {
			{"package.json": `{"scripts": {"lint": "eslint .", "test": "npm run lint && vitest run"}}`},
			{"package.json": `{"scripts": {"test": "kit test"}}`},
			{"package.json": `{"workspaces": ["a"], "scripts": {"test": "npm test -ws"}}`, "a/package.json": `{"scripts": {"test": "xo && ava"}}`},
		},
		"[cd web && npm test]": {{"web/package.json": `{"scripts": {"test": "jest", "posttest": "xo"}}`}},
		"[make test]":          {{"Makefile": "test: lint\n", "go.mod": ""}},
		"[]": {
			{"package.json": `{"scripts": {"lint": "eslint .", "test": "vitest run"}}`},
			{"examples/a/package.json": `{"scripts": {"test": "eslint . && jest"}}`},
			{"Makefile": "test:\n\tbats tests\n", "tests/a.bats": ""},
		},
	} {
		for _, each := range all {
			if got := fmt.Sprint(DetectChecks(projectWith(each))); got != want {
				t.Errorf("%q gives %s, want %s", each, got, want)
			}
		}
	}
}
