// Package plan reads task lists in the formats that people and other tools
// write, ticks them in place, and writes Pear's own.
package plan

import (
	"fmt"
	"strings"

	"pear/internal/approval"
	"pear/internal/fault"
	"pear/internal/text"
)

// Task is one piece of work that is proved and committed by itself.
type Task struct {
	// ID is the plan's own number for the task, or else its position. It is
	// unique, and ticking does not change it.
	ID    string `json:"id"`
	Title string `json:"title"`
	// Text is the rest of the task, without its status and its Criteria.
	Text      string   `json:"text,omitempty"`
	Done      bool     `json:"done"`
	DependsOn []string `json:"depends_on"` // never nil
	// Unlock holds the existing tests that the test author may change.
	Unlock approval.Set `json:"unlock,omitempty"`
	// Unread holds the Unlock lines that unlock nothing, since they could not be read.
	Unread   []UnreadUnlock `json:"-"`
	Criteria []string       `json:"criteria,omitempty"`
	// Headings are those above it in the plan, the outermost first.
	Headings []string `json:"-"`
	// Around is the prose under the nearest of them, if the plan's Context had to be cut.
	Around string `json:"-"`
	// Statements, if there are any, are its criteria, as all that a request says is.
	Statements []Criterion `json:"statements,omitempty"`
	// Steps are the task's boxes.
	Steps []Criterion `json:"-"`
	// TestsOnly says that the task asks for nothing but tests, so it ends red.
	TestsOnly bool `json:"tests_only,omitempty"`
	// Untestable says that, by the plan's word, no test can show the task.
	Untestable bool `json:"untestable,omitempty"`
}

// Plan is a task list.
type Plan struct {
	Title string `json:"title"`
	// Context is the prose outside tasks and logs, cut to a size that suits a prompt.
	Context  string   `json:"context,omitempty"`
	Tasks    []Task   `json:"tasks"` // done ones too, in the order they run
	Commands []string `json:"commands,omitempty"`
	// Native says that Draft.Markdown wrote the plan.
	Native bool `json:"native,omitempty"`
	// Doubts say how the file was read, where it could have been read otherwise.
	Doubts []string `json:"-"`

	data    []byte
	file    file
	ticks   map[string][]edit // by id; a task that is done has no edits
	unticks map[string][]edit // by id; a task that is open has no edits
}

const contextLimit = 16 << 10

// formats lists the readers. The first that claims a file reads it.
var formats = []struct {
	claims func(file) bool
	read   func(file) (*reading, error)
}{
	{isBeads, readBeads},
	{isRalph, readRalph},
	{file.isJSON, readTaskMaster},
	{isCursor, readCursor},
	{isGSD, readGSD},
	{func(file) bool { return true }, readMarkdown},
}

// file is what a format is given.
type file struct{ name, text, tag string }

// reading is what a format makes of a file: a Plan whose tasks are still entries.
type reading struct {
	Plan
	entries []*entry
	leftOut []string // ids that exist but never run, so that nothing waits for them
}

// entry is a task as the file has it.
type entry struct {
	Task
	line    int
	stepIDs []string
	needs   []reference
	after   []*entry // earlier tasks that its phase or wave waits for
	tick    []edit
	untick  []edit
}

// Parse reads a plan. The tag picks one of Task Master's lists; "" is master.
func Parse(name string, data []byte, tag string) (*Plan, error) {
	p, err := read(file{name, text.Decode(data), tag})
	if err != nil {
		return nil, err
	}
	p.data = data
	return p, nil
}

// Text returns the whole file.
func (p *Plan) Text() string { return p.file.text }

func read(f file) (*Plan, error) {
	if at := strings.IndexByte(f.text, 0); at >= 0 {
		return nil, f.errorAt(f.lineOf(at), "this is not text").Hint("Save the plan as UTF-8.")
	}
	for _, format := range formats {
		if !format.claims(f) {
			continue
		}
		found, err := format.read(f)
		if err != nil {
			return nil, err
		}
		if len(found.entries) > 0 {
			return found.plan(f)
		}
		break
	}
	return nil, fault.New(fault.Input, "%s has no tasks", f.name).
		Hint("Write each as `- [ ] Title` or `### Task 1: Title`, outside code and comments, or let `pear plan` write them.")
}

// plan turns the entries into tasks with their final ids, in the order they run.
func (r *reading) plan(f file) (*Plan, error) {
	if err := r.arrange(f); err != nil {
		return nil, err
	}
	if err := r.vetUnlocks(f); err != nil {
		return nil, err
	}
	p := r.Plan
	p.Context, p.file = text.Clip(p.Context, contextLimit), f
	p.Tasks, p.ticks = make([]Task, len(r.entries)), make(map[string][]edit, len(r.entries))
	p.unticks = map[string][]edit{}
	for i, e := range r.entries {
		e.ID = strings.Clone(e.ID) // A run remembers ids, and each would otherwise keep a whole version of the file.
		if p.Tasks[i], p.ticks[e.ID], p.unticks[e.ID] = e.Task, e.tick, nil; e.Done {
			p.ticks[e.ID], p.unticks[e.ID] = nil, e.untick
		}
	}
	return &p, nil
}

func (f file) errorAt(line int, format string, args ...any) *fault.Error {
	return fault.New(fault.Input, "%s:%d: %s", f.name, line, fmt.Sprintf(format, args...))
}

func (f file) lineOf(offset int) int { return 1 + strings.Count(f.text[:offset], "\n") }
