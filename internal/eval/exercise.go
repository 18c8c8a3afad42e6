package eval

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/project"
)

const exerciseConfig = ".meta/config.json"

// listing is the part of an exercise's configuration that says which file is what.
type listing struct {
	Solution, Test, Example, Exemplar []string
}

// readExercise reads an Exercism-style exercise, whose tests become the hidden ones.
func readExercise(folder fs.FS, name string) (*Eval, error) {
	all, err := readFiles(folder, ".")
	if err != nil {
		return nil, err
	}
	var config struct{ Files listing }
	if err := json.Unmarshal([]byte(all.text(exerciseConfig)), &config); err != nil {
		return nil, fmt.Errorf("%s: %w", exerciseConfig, err)
	}
	listed := config.Files
	e := &Eval{Name: name, Title: "Solve " + path.Base(name), start: files{}, hidden: files{}, reference: listed.reference(all)}
	for name, file := range all {
		switch top, _, _ := strings.Cut(name, "/"); {
		case slices.Contains([]string{".meta", ".approaches", ".articles", ".docs"}, top):
		case slices.Contains(listed.Solution, name):
			e.start[name] = file
		case slices.Contains(listed.Test, name) || top == "tests" || project.IsTest(name):
			file.data = switchOn(name, file.data)
			e.hidden[name] = file
		default:
			e.start[name] = file
		}
	}
	e.Language = languageOf(e.hidden)
	e.task, err = listed.instructions(all)
	return e, err
}

func (l listing) instructions(all files) (string, error) {
	var parts []string
	for _, name := range []string{"introduction.md", "introduction.append.md", "instructions.md", "instructions.append.md"} {
		if part := strings.TrimSpace(all.text(".docs/" + name)); part != "" {
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return "", errors.New(".docs/instructions.md is missing or empty")
	}
	if len(l.Solution) > 0 {
		parts = append(parts, "Write the solution in "+strings.Join(l.Solution, ", ")+". Keep the names and signatures that are there: tests that you cannot see call them.")
	}
	return strings.Join(parts, "\n\n"), nil
}

// reference puts each example file in the place of the solution file that it stands for.
func (l listing) reference(all files) files {
	reference := files{}
	for _, example := range slices.Concat(l.Example, l.Exemplar) {
		if all.has(example) && len(l.Solution) > 0 {
			place := l.placeOf(example, reference)
			reference[place] = file{all[example].data, all[place].executable}
		}
	}
	if manifest, ok := all[".meta/Cargo-example.toml"]; ok {
		reference["Cargo.toml"] = manifest
	}
	return reference
}

func (l listing) placeOf(example string, taken files) string {
	var namesake, alike string
	for _, solution := range slices.Backward(l.Solution) {
		if path.Base(solution) == path.Base(example) {
			namesake = solution
		} else if path.Ext(solution) == path.Ext(example) && !taken.has(solution) {
			alike = solution
		}
	}
	return cmp.Or(namesake, alike, path.Join(path.Dir(l.Solution[0]), path.Base(example)))
}

// switchOn enables the tests that an exercise ships switched off, for a
// student to take one at a time.
func switchOn(name, source string) string {
	switch path.Ext(name) {
	case ".rs":
		return regexp.MustCompile(`#\[ignore(\s*=\s*"[^"]*")?\]`).ReplaceAllString(source, "")
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx":
		return regexp.MustCompile(`\bx((?:test|it|describe)\s*[.(])`).ReplaceAllString(source, "$1")
	}
	return source
}
