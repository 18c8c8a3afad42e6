package testrun

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"pear/internal/config"
	"pear/internal/syntax"
)

// Control is the kind of the one test in a canary that passes. If it runs, then
// no filter keeps the canary's other tests from the run.
const Control = "control"

// Canary is a set of tests that must fail. They go at the end of a real test
// file, so they run after its tests, with whatever those loaded and changed.
type Canary struct {
	Path   string   // the file to write
	Source []byte   `json:"-"`
	Beside string   // the test file, or in Go the package, that it vouches for
	Mark   string   // in the name of each of its tests, before "_" and the kind
	Kinds  []string // of the tests that must fail
	// Apart asks for a run of its own, as a failure would keep the package from
	// making the checks that it makes after its tests.
	Apart bool
}

// Vouches reports whether a test runs beside the canary.
func (c Canary) Vouches(test Test) bool {
	if path.Ext(c.Path) == ".go" {
		return test.File == c.Beside || path.Dir(test.File) == c.Beside && path.Ext(test.File) == ".go"
	}
	return test.File == c.Beside && !strings.HasSuffix(test.Name, docExample)
}

// Kind returns the kind of one of the canary's tests, or "" for any other test.
func (c Canary) Kind(test Test) string {
	if at := strings.LastIndex(test.Name, c.Mark+"_"); at >= 0 {
		return regexp.MustCompile(`^\w*`).FindString(test.Name[at+len(c.Mark)+1:])
	}
	return ""
}

// LetThrough returns the assertion that one of the canary's tests found lenient, if any.
func (c Canary) LetThrough(test Test) string {
	if match := regexp.MustCompile(c.Mark + ` let through: ([\w.]+);`).FindStringSubmatch(test.Output); match != nil {
		return match[1]
	}
	return ""
}

// NewCanary makes the canary for a test file in the checkout at root, and
// reports whether that file can have one. Its names start with the secret,
// a lower-case word.
func NewCanary(root string, suite config.Suite, file, secret string) (Canary, bool) {
	language := syntax.LanguageOf(file)
	if part := partAround(suite, file); len(suite.Parts) > 0 && runnerOf(part).canary != nil {
		suite.Runner, suite.Dir = part.Runner, part.Dir
	}
	r := runnerOf(suite)
	if r.canary == nil || !MayRun(suite, file) || strings.HasSuffix(file, "-d.ts") { // Tests of types are never run.
		return Canary{}, false
	}
	data, err := os.ReadFile(filepath.Join(root, file))
	if err != nil {
		return Canary{}, false
	}
	c := Canary{Path: file, Beside: file}
	if language.Traits().ByFolder {
		c.Beside = path.Dir(file)
	}
	c.Mark = fmt.Sprintf("%s%.3x", secret, sha256.Sum256([]byte(c.Beside)))
	r.canary(&c, Job{Root: root, Suite: suite}, string(data))
	return c, c.Source != nil
}
