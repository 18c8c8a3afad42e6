package referee

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// This file is about harm that no test sees, and that an agent can mend before a person has to read of it.

// Generated is a changed file that a command of the project's writes.
type Generated struct {
	Path      string        `json:"path"`
	Generator testrun.Check `json:"generator"`
}

// byAgent reports whether a finding goes back to an agent. Finished work was held to these checks step by step.
func (q *inquiry) byAgent() bool {
	return q.Interim || q.Kind != Whole && q.Kind != Accepted
}

// alters reports whether the change may have touched a file that was there, other than those of the tests.
func (q *inquiry) alters() bool {
	return slices.ContainsFunc(q.change().Files, func(c workspace.Change) bool {
		return c.Old.Exists() && !project.IsTest(c.Path) && !slices.Contains(q.Documents, c.Path)
	})
}

// checkRemoved rejects the removal of code that something still uses.
func checkRemoved(q *inquiry) (findings []Finding) {
	if !q.byAgent() || !q.alters() {
		return nil
	}
	for _, code := range q.run(Experiment{Action: FindRemoved, Why: "Looking for uses of removed code"}).Removed {
		if len(code.Uses) == 0 {
			continue
		}
		var places []string
		for _, use := range code.Uses {
			places = append(places, fmt.Sprintf("%s:%d", use.Path, use.Line))
		}
		what := cmp.Or(code.Name, code.Path)
		findings = append(findings, q.unlessExplained(what[strings.LastIndexByte(code.Name, '.')+1:], Finding{
			Check: "removed", Path: code.Path, Message: what + " is gone, but is still used in " + text.Some(places),
			Fix: "Put it back, or change what uses it.",
		}))
	}
	return findings
}

// checkGenerated rejects an edit of a generated file that its generator takes back.
func checkGenerated(q *inquiry) (findings []Finding) {
	if !q.byAgent() || q.demands.authors || !q.alters() {
		return nil
	}
	generated := q.run(Experiment{Action: FindGenerated, Why: "Looking for edits of generated files"}).Generated
	for _, file := range generated {
		var outputs []string
		for _, other := range generated {
			if other.Generator == file.Generator {
				outputs = append(outputs, other.Path)
			}
		}
		if q.undoes(file, outputs) {
			findings = append(findings, q.unlessExplained(file.Path, Finding{
				Check: "generated", Path: file.Path, Message: "this file is generated, and `" + file.Generator.String() + "` undoes the edit",
				Fix: "Change what it is generated from, and run that command to generate the file again.",
			}))
		}
	}
	return findings
}

// undoes runs a file's generator. One that does not give the base's version from the base's sources
// may write dates, or be another version than the project's, so that its other differences show nothing.
func (q *inquiry) undoes(file Generated, outputs []string) bool {
	regenerate := func(tree workspace.Tree, why string) *Result {
		return q.run(Experiment{Action: Regenerate, Why: why, Version: Version{Code: tree}, Command: file.Generator, Files: outputs})
	}
	running := "Running " + text.Line(file.Generator.String(), 80)
	head := regenerate(q.Head, running)
	if slices.Contains(head.Restored, file.Path) {
		return true
	}
	if !slices.Contains(head.Written, file.Path) {
		return false
	}
	return slices.Contains(regenerate(cmp.Or(q.Start, q.Base), running+" without the change").Restored, file.Path)
}

// unlessExplained leaves a finding to a person, once the agent has answered it with a note that names its subject.
func (q *inquiry) unlessExplained(subject string, f Finding) Finding {
	if regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(subject) + `($|\W)`).MatchString(q.Explained) {
		f.Fix = ""
		return f.as(doubting)
	}
	if !q.Interim {
		f.Fix += " If it must be as it is, say why in a line `NOTE: …` that names " + subject + "."
	}
	return f
}
