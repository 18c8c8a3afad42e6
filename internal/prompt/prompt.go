// Package prompt writes what agents are told: a role's instructions from a
// template, and then as much context as the budget allows.
package prompt

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"pear/internal/fault"
	"pear/internal/text"
)

// Dir holds a project's own versions of the templates, from the repository's root.
const Dir = ".pear/prompts"

//go:embed templates/*.md
var builtIn embed.FS

// Prompt is what one step is told.
type Prompt struct {
	Template string            // the file in templates, without ".md"
	Vars     map[string]string // what the template may name; anything else is an error
	Sections []Section
	// Conversation holds earlier exchanges with the person, oldest first.
	Conversation []string
}

// Library holds the templates as they were when a run began.
type Library struct{ templates *template.Template }

// Load reads the built-in templates, and the overrides of the project at root.
func Load(root string) (*Library, error) {
	templates := template.New("").Option("missingkey=error")
	names, _ := builtIn.ReadDir("templates")
	for _, name := range names {
		path := filepath.Join(root, Dir, name.Name())
		source, err := text.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			source, err = text.ReadIn(builtIn, "templates/"+name.Name())
		}
		if err != nil {
			return nil, err
		}
		if _, err := templates.New(name.Name()).Parse(source); err != nil {
			return nil, broken(err)
		}
	}
	return &Library{templates}, nil
}

// BuiltIn returns the templates without any project's overrides.
func BuiltIn() *Library {
	return &Library{template.Must(template.New("").Option("missingkey=error").ParseFS(builtIn, "templates/*.md"))}
}

// Render returns a prompt's stable part and the rest, within about budget tokens.
func (l *Library) Render(p Prompt, budget int) (system, context string, err error) {
	var b strings.Builder
	if err := l.templates.ExecuteTemplate(&b, p.Template+".md", p.Vars); err != nil {
		return "", "", broken(err)
	}
	system = strings.TrimSpace(b.String()) + "\n"
	return system, fit(p, Room(budget)-len(system)), nil
}

func broken(err error) error {
	return fault.New(fault.Input, "a prompt in %s is broken: %w", Dir, err).Hint("Correct the file, or delete it to get the built-in prompt back.")
}

// Eject copies the built-in templates into the project at root. Files that are
// there already are kept, and listed apart.
func Eject(root string) (written, kept []string, err error) {
	if err := os.MkdirAll(filepath.Join(root, Dir), 0o755); err != nil {
		return nil, nil, err
	}
	names, _ := builtIn.ReadDir("templates")
	for _, name := range names {
		path := Dir + "/" + name.Name()
		if _, err := os.Lstat(filepath.Join(root, path)); err == nil {
			kept = append(kept, path)
			continue
		}
		source, _ := builtIn.ReadFile("templates/" + name.Name())
		if err := os.WriteFile(filepath.Join(root, path), source, 0o644); err != nil {
			return written, kept, err
		}
		written = append(written, path)
	}
	return written, kept, nil
}
