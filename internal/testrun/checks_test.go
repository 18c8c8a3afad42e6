package testrun

import (
	"fmt"
	"testing"
)

func TestChecksAreTheLintStepsOfTheTestScript(t *testing.T) {
	for _, c := range []struct{ file, contents, want string }{
		{"package.json", `{"scripts": {"lint": "eslint . && prettier -c src", "test": "pnpm lint && vitest run"}}`, "[eslint . prettier -c src]"},
		{"web/package.json", `{"scripts": {"pretest": "tsc --noEmit", "test": "jest", "posttest": "xo"}}`, "[cd web && tsc --noEmit cd web && xo]"},
		{"package.json", `{"scripts": {"lint": "eslint .", "test": "vitest run"}}`, "[]"},
		{"package.json", `{"scripts": {"test": "node build.js && tsd && mocha --check-leaks"}}`, "[node build.js && tsd]"},
		{"examples/a/package.json", `{"scripts": {"test": "eslint . && jest"}}`, "[]"},
		{"Makefile", "lint:\n\truff check .\ntest: deps lint\n\tpytest\n", "[make lint]"},
		{"Makefile", "test: ## all\r\n\t@go vet ./...\r\n\t-golint\r\n\tgo test ./...\r\n", "[go vet ./...]"},
		{"Makefile", "lint:\n\truff check .\ntest:\n\tpytest --mypy\n", "[]"},
	} {
		project := Project{Files: []string{c.file}, Read: func(string) []byte { return []byte(c.contents) }}
		if got := fmt.Sprint(DetectChecks(project)); got != c.want {
			t.Errorf("%q gives %s, want %s", c.contents, got, c.want)
		}
	}
}

func TestAStepAfterTheRunnerIsACheck(t *testing.T) {
	manifest := []byte(`{"scripts": {"test": "node --test && tstyche && codecov"}}`)
	checks := DetectChecks(Project{Files: []string{"package.json"}, Read: func(name string) []byte { return map[string][]byte{"package.json": manifest}[name] }})
	if len(checks) != 1 || checks[0].Command != "tstyche" {
		t.Errorf("got %+v, want tstyche alone", checks)
	}
}

func TestAToolThatWrapsTheRunnerStaysACheck(t *testing.T) {
	files := map[string]string{"package.json": `{"scripts": {"test": "kit test"}}`, "src/a.spec.ts": `import { it } from "vitest";`}
	project := Project{Files: []string{"package.json", "src/a.spec.ts"}, Read: func(name string) []byte { return []byte(files[name]) }}
	if suites := Detect(project); len(suites) != 1 || suites[0].Runner != "vitest" {
		t.Errorf("detected %+v, want vitest", suites)
	}
	if got := fmt.Sprint(DetectChecks(project)); got != "[npm test]" {
		t.Errorf("the checks are %s, want npm test", got)
	}
}
