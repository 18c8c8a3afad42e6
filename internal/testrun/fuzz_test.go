package testrun

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
)

// FuzzReaders feeds every reader of a runner's output, none of which may panic
// or make up a status.
func FuzzReaders(f *testing.F) {
	f.Add(`{"Action":"run","Package":"p","Test":"T"}` + "\n" + `{"Action":"pass","Package":"p","Test":"T"}`)
	f.Add(`{"reason":"build-finished","success":true}` + "\n  Running x (y)\nrunning 1 test\ntest a ... FAILED\n---- a stdout ----\nfailures:\n    a\n")
	f.Add(`<testsuite><testcase name="a" classname="b.C"><failure/></testcase></testsuite>`)
	f.Fuzz(func(t *testing.T, output string) {
		s := &session{Job: Job{Root: "/nonexistent"}}
		gotest, cargo := &goStream{packages: map[string]*goPackage{}, builds: outputs{}}, newCargoStream()
		for _, read := range []func(string) bool{gotest.read, cargo.read} {
			_, _ = io.WriteString(&lineWriter{read: read, rest: io.Discard}, output+"\n")
		}
		for _, p := range gotest.packages {
			s.goResults(".", p, nil)
		}
		for _, binary := range cargo.binaries {
			s.cargoResults(binary)
		}
		_ = readJUnit(strings.NewReader(output), func(c junitCase) {
			s.tests = append(s.tests, s.junitTest(c, func() map[string][]string { return nil }))
		})
		for _, test := range s.tests {
			if test.Status != Passed && test.Status != Failed && test.Status != Skipped {
				t.Errorf("%+v has no status", test)
			}
		}
	})
}

func FuzzCommandLines(f *testing.F) {
	f.Add(`A="b c" jest --watchAll false 2>&1 || true`)
	f.Add(`go test -tags 'a b' ./... -args x`)
	f.Fuzz(func(t *testing.T, line string) {
		without(line, "--watchAll", "--reporters...", "-R=")
		readGoCommand(line).tags()
		manifest, _ := json.Marshal(map[string]any{"scripts": map[string]string{"test": line}})
		for _, suite := range Detect(projectWith(map[string]string{"package.json": string(manifest)})) {
			if err := Validate(suite); err != nil {
				t.Error(err)
			}
		}
	})
}
