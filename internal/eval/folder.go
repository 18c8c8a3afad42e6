package eval

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"pear/internal/approval"
	"pear/internal/plan"
	"pear/internal/testrun"
	"pear/internal/text"
)

// The parts of an eval's folder.
const (
	settingsFile = "eval.toml"
	taskFile     = "TASK.md"
	planFile     = "PLAN.md"
	startDir     = "start"
	hiddenDir    = "hidden"
	referenceDir = "reference"

	layoutHint = "An eval is a folder with TASK.md or PLAN.md, start/, hidden/ and reference/; `pear eval copy fizzbuzz DIR` writes an example."
)

// isFolder reports whether a folder is meant as an eval, complete or not.
func isFolder(folder fs.FS) bool {
	parts := 0
	for _, name := range []string{taskFile, planFile, startDir, hiddenDir, referenceDir} {
		if exists(folder, name) {
			parts++
		}
	}
	return parts > 1 || exists(folder, settingsFile)
}

func readFolder(folder fs.FS, name string) (*Eval, error) {
	e := &Eval{Name: name}
	var source string
	var errs [6]error
	source, errs[0] = readText(folder, settingsFile)
	e.task, errs[1] = readText(folder, taskFile)
	e.plan, errs[2] = readText(folder, planFile)
	e.start, errs[3] = readFiles(folder, startDir)
	e.hidden, errs[4] = readFiles(folder, hiddenDir)
	e.reference, errs[5] = readFiles(folder, referenceDir)
	if err := cmp.Or(cmp.Or(errs[:]...), e.settings.parse(source)); err != nil {
		return nil, err
	}
	var err error
	if e.unlock, err = approval.ParseAll(e.settings.Unlock); err != nil {
		return nil, fmt.Errorf("%s: cannot unlock %w", settingsFile, err)
	}
	switch {
	case (e.task == "") == (e.plan == ""):
		return nil, fmt.Errorf("it needs text in either %s or %s", taskFile, planFile)
	case e.plan != "" && e.settings.PlanFirst:
		return nil, fmt.Errorf("plan_first asks for a plan to be written, but there is a %s", planFile)
	case len(e.hidden) == 0:
		return nil, fmt.Errorf("%s/ holds no tests", hiddenDir)
	}
	e.Title, e.Language = cmp.Or(heading(e.task+e.plan), name), languageOf(e.hidden)
	if e.plan == "" {
		return e, nil
	}
	_, err = plan.Parse(planFile, []byte(e.plan), "")
	return e, err
}

func (s *settings) parse(source string) error {
	err := toml.NewDecoder(strings.NewReader(source)).DisallowUnknownFields().Decode(s)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		return fmt.Errorf("%s has the unknown key %s; it takes plan_first, setup, unlock and tests.suite", settingsFile, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		return fmt.Errorf("%s: %s\n%s", settingsFile, strings.TrimPrefix(bad.Error(), "toml: "), bad.String())
	}
	for _, suite := range s.Tests.Suites {
		if !filepath.IsLocal(cmp.Or(suite.Dir, ".")) {
			return fmt.Errorf("%s: tests.suite.dir must be a folder inside the project, not %s", settingsFile, suite.Dir)
		}
		if testrun.Validate(suite) != nil {
			return fmt.Errorf("%s: Pear cannot run the suite with the runner %q; docs/runners.md lists what each needs", settingsFile, suite.Runner)
		}
	}
	return err
}

// heading returns the title that a Markdown text opens with, if any.
func heading(markdown string) string {
	first, _, _ := strings.Cut(markdown, "\n")
	if title, ok := strings.CutPrefix(first, "# "); ok {
		return text.Line(strings.TrimPrefix(title, "Plan: "), 200)
	}
	return ""
}

func languageOf(tests files) string {
	languages := map[string]string{".go": "Go", ".py": "Python", ".ts": "TypeScript", ".js": "JavaScript", ".mjs": "JavaScript", ".rs": "Rust", ".java": "Java", ".cpp": "C++"}
	for _, name := range tests.names() {
		if language, ok := languages[path.Ext(name)]; ok {
			return language
		}
	}
	return ""
}
