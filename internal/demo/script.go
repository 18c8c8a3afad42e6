package demo

import (
	"embed"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/txtar"
)

//go:embed scripts
var scripts embed.FS

// Script is a demo, kept as a txtar archive.
//
// Each line of its header that starts with "pear|" is a command to run, with "|"
// between the words. The files up to the first step are the project. Those after a
// section named "branch NAME" are committed on that branch, with the section as the message. A section
// named "step ROLE | TASK | WORDS" is the agent's answer to a step of that role
// whose task holds TASK and whose prompt holds WORDS, both optional; the files
// after it are those that it writes. The first step that fits is played.
type Script struct {
	Commands [][]string
	project  map[string][]byte
	steps    []Step
	branch   *branch // may be nil
}

// branch is a change that somebody made before the demo begins.
type branch struct {
	name, message string
	files         map[string][]byte
}

// Step is what the scripted agent does in one step.
type Step struct {
	Answer string
	Files  map[string][]byte

	role, task, words string
}

// Load reads a bundled script by its name, such as "build" or "node/build", or another by its path.
func Load(name string) (*Script, error) {
	archive, err := read(name)
	if err != nil {
		return nil, err
	}
	s := &Script{project: map[string][]byte{}}
	for line := range strings.Lines(string(archive.Comment)) {
		if command, ok := strings.CutPrefix(strings.TrimSpace(line), "pear|"); ok {
			s.Commands = append(s.Commands, strings.Split(command, "|"))
		}
	}
	files := s.project
	for _, file := range archive.Files {
		if when, ok := strings.CutPrefix(file.Name, "step "); ok {
			parts := append(strings.Split(when, "|"), "", "")
			files = map[string][]byte{}
			s.steps = append(s.steps, Step{string(file.Data), files, strings.TrimSpace(parts[0]), strings.TrimSpace(parts[1]), strings.TrimSpace(parts[2])})
		} else if name, ok := strings.CutPrefix(file.Name, "branch "); ok {
			files = map[string][]byte{}
			s.branch = &branch{name, string(file.Data), files}
		} else {
			files[file.Name] = file.Data
		}
	}
	return s, nil
}

func read(name string) (*txtar.Archive, error) {
	source, err := scripts.ReadFile("scripts/" + name + ".txtar")
	if err != nil {
		return txtar.ParseFile(name)
	}
	language, demo := path.Split(name)
	if language == "" {
		return txtar.Parse(source), nil
	}
	original, err := read(demo)
	if err != nil {
		return nil, err
	}
	return translate(original, txtar.Parse(source))
}

// Find returns the step that the script has for a role, task and prompt.
func (s *Script) Find(role, task, prompt string) (Step, error) {
	i := slices.IndexFunc(s.steps, func(step Step) bool {
		return step.role == role && strings.Contains(task, step.task) && strings.Contains(prompt, step.words)
	})
	if i < 0 {
		return Step{}, fmt.Errorf("the script has no step for the %s on %q", role, task)
	}
	return s.steps[i], nil
}

// Play takes a step in the current folder, pausing after each word of prose.
func (s *Script) Play(out io.Writer, role, task, prompt string, pace time.Duration) error {
	step, err := s.Find(role, task, prompt)
	if err != nil {
		return err
	}
	if strings.HasPrefix(step.Answer, "{") {
		pace = 0
	}
	for word := range strings.SplitAfterSeq(step.Answer, " ") {
		if _, err := io.WriteString(out, word); err != nil {
			return err
		}
		time.Sleep(pace)
	}
	return write(".", step.Files)
}
