package testrun

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/config"
)

// InBrowser reports a suite of browser tests, which are slow, and run the project's code in other processes.
func InBrowser(suite config.Suite) bool { return suite.Runner == playwright }

// IsBrowserSettings reports a file that says how a suite of browser tests runs.
func IsBrowserSettings(file string) bool { return playwrightFile.MatchString(filepath.Base(file)) }

// InFile reports whether an ID is that of a test in a file.
func InFile(id, file string) bool { return strings.HasPrefix(id, identify(file, "")) }

// Partial reports whether a browser suite was asked for only some of its specs.
func (r Report) Partial() bool {
	return slices.ContainsFunc(r.Runs, func(run Run) bool { return run.Partial })
}

// Asked reports whether a browser suite's run was to include a spec.
func (r Report) Asked(file string) bool {
	return slices.ContainsFunc(r.Runs, func(run Run) bool { return !run.Partial || slices.Contains(run.Specs, file) })
}

// Omission says why some tests of a suite did not run. With neither a test nor a project, none did.
type Omission struct {
	Project string `json:"project,omitempty"`
	File    string `json:"file,omitempty"` // of the test
	Test    string `json:"test,omitempty"` // its ID
	Reason  string `json:"reason"`
	Fix     string `json:"fix"`
	Machine bool   `json:"machine,omitempty"` // no change to the project is the cause

	PortTaken bool `json:"port_taken,omitempty"` // by a server on this machine
}

// Covers reports whether the omission accounts for the test of an ID.
func (o Omission) Covers(id string) bool {
	if o.Test != "" {
		return o.Test == id
	}
	return strings.HasSuffix(id, projectSuffix(o.Project))
}

// Omissions lists those of every run.
func (r Report) Omissions() (omissions []Omission) {
	for _, run := range r.Runs {
		omissions = append(omissions, run.Omitted...)
	}
	return omissions
}

// HeldBack reports whether the machine kept some tests from running, so that another run may get further.
func (r Report) HeldBack() bool {
	return slices.ContainsFunc(r.Omissions(), func(o Omission) bool { return o.Machine })
}

// keep copies a test's screenshot or trace to the job's folder for them, and returns
// its path there. A file that cannot be kept changes no result, so then the path is empty.
func (s *session) keep(test Test, file string) string {
	const mostBytes, longestName = 50 << 20, 60
	// A test can attach any path, but may not have Pear read what the sandbox hides.
	temp, _ := filepath.EvalSymlinks(s.temp)
	file, err := filepath.EvalSymlinks(file)
	if err != nil || s.Artifacts == "" || !Within(temp, file) {
		return ""
	}
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > mostBytes {
		return ""
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return ""
	}
	words := []rune(strings.Trim(punctuation.ReplaceAllString(s.Secrets.Redact(test.Name), "-"), "-"))
	name := fmt.Sprintf("%s-%.6x%s", string(words[:min(len(words), longestName)]), sha256.Sum256(data), filepath.Ext(file))
	kept := filepath.Join(s.Artifacts, name)
	if os.MkdirAll(s.Artifacts, 0o700) != nil || os.WriteFile(kept, data, 0o600) != nil {
		return ""
	}
	return kept
}
