package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pear/internal/text"
)

// Draft is a planner's answer, before it becomes a file.
type Draft struct {
	Title           string      `json:"title" jsonschema:"a short name for the feature"`
	Analysis        string      `json:"analysis" jsonschema:"what exists, what must change, and the decisions taken; Markdown"`
	TestingStrategy string      `json:"testing_strategy" jsonschema:"how the work is tested: the runner, where tests go, what they cover"`
	Tasks           []DraftTask `json:"tasks" jsonschema:"small tasks in the order they should run, each with its own tests and code"`
	Commands        []string    `json:"commands,omitempty" jsonschema:"shell commands other than the tests that must succeed after every task, such as a linter or type checker"`
}

// DraftTask is one task of a Draft.
type DraftTask struct {
	Title       string   `json:"title" jsonschema:"one imperative line, fit to be a commit subject"`
	Description string   `json:"description" jsonschema:"what to build, with file paths and signatures; enough for someone who sees no other task"`
	Criteria    []string `json:"criteria" jsonschema:"acceptance criteria, each one line that a test can check"`
	DependsOn   []int    `json:"depends_on,omitempty" jsonschema:"the tasks that must be done first, by position, counted from 1"`
	Unlock      []string `json:"unlock,omitempty" jsonschema:"the existing tests that this task has to change: FILE::TEST, or a glob of files"`
	Untestable  string   `json:"untestable,omitempty" jsonschema:"only if no test can show the task: the reason"`
}

// The comments that mark a plan as Pear's own, and the part of it that Pear rewrites.
const (
	nativeMark    = "<!-- pear:plan -->"
	progressStart = "<!-- pear:progress -->"
	progressEnd   = "<!-- /pear:progress -->"
)

// structure matches a line that a reader might take for more than prose.
var structure = regexp.MustCompile("^[-*+•–\\d.)\\s]*([#>\\[<=]|```|~~~|$)|<!--|^\\s{4}|^ *\t")

// Markdown writes the draft as a plan that Parse reads back.
func (d Draft) Markdown() []byte {
	parts := []string{nativeMark, "# Plan: " + draftLine(d.Title), section("Analysis", quarantine(d.Analysis)), "## Tasks"}
	for i, task := range d.Tasks {
		parts = append(parts, fmt.Sprintf("### Task %d: %s", i+1, draftLine(task.Title)), quarantine(task.Description), task.fields())
	}
	var commands []string
	for _, command := range d.Commands {
		if command = tidy(command); strings.Contains(command, "\n") {
			commands = append(commands, text.Fence("sh "+script, command))
		} else if command != "" {
			commands = append(commands, "- "+text.Span(command))
		}
	}
	parts = append(parts, section("Testing Strategy", quarantine(d.TestingStrategy)), section("Validation Commands", strings.Join(commands, "\n")))
	return []byte(text.Document(paragraphs(parts...)))
}

func (t DraftTask) fields() string {
	var lines []string
	add := func(label string, values []string) {
		if len(values) > 0 {
			lines = append(lines, "- **"+label+":** "+strings.Join(values, ", "))
		}
	}
	var after []string
	for _, number := range t.DependsOn {
		after = append(after, fmt.Sprint("Task ", max(number, 0)))
	}
	add("Depends on", after)
	add("Unlock", filled(t.Unlock, text.Span))
	add("Untestable", filled([]string{t.Untestable}, strings.TrimSpace))
	if boxes := filled(t.Criteria, func(criterion string) string { return "  - [ ] " + criterion }); boxes != nil {
		lines = append(append(lines, "- **Acceptance criteria:**"), boxes...)
	} else {
		add("Status", []string{"To do"})
	}
	return strings.Join(lines, "\n")
}

// filled formats each value that is not blank, on one line.
func filled(values []string, format func(string) string) (out []string) {
	for _, value := range values {
		if value = draftLine(value); value != "" {
			out = append(out, format(value))
		}
	}
	return out
}

func section(heading, body string) string {
	if body == "" {
		return ""
	}
	return "## " + heading + "\n\n" + body
}

// quarantine quotes a model's text if any of it could pass for a part of the
// plan. Quoted Markdown still renders, and nothing in it reaches outside.
func quarantine(s string) string {
	s = tidy(s)
	lines := splitLines(s)
	if !strings.Contains(s, "\n\n\n") && !slices.ContainsFunc(lines, func(l *line) bool {
		return l.raw != "" && (structure.MatchString(l.text) || l.field() != nil || ruler.MatchString(l.text))
	}) {
		return s
	}
	quoted := make([]string, len(lines))
	for i, l := range lines {
		if quoted[i] = ">"; l.raw != "" {
			quoted[i] = "> " + l.raw
		}
	}
	return strings.Join(quoted, "\n")
}

func tidy(s string) string      { return strings.TrimSpace(text.Clean(text.Newlines(s))) }
func draftLine(s string) string { return oneLine(tidy(s)) }
