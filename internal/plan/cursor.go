package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// todoKeys are the entries of the front matter that hold tasks. Each of the phases has todos of its own.
var todoKeys = []string{"todos", "phases"}

var todoContent = regexp.MustCompile(`\bcontent["']?\s*:`)

func isCursor(f file) bool {
	if !strings.Contains(f.text, "todos") {
		return false
	}
	lines := splitLines(f.text)
	return slices.ContainsFunc(todoKeys, func(key string) bool { return todoLines(lines, key) != nil })
}

// todoLines returns an entry of the front matter, if it has any todo.
func todoLines(lines []*line, key string) []*line {
	entry, _ := frontEntry(lines, key)
	if !slices.ContainsFunc(entry, func(l *line) bool { return todoContent.MatchString(l.text) }) {
		return nil
	}
	return entry
}

// readCursor reads a plan of Cursor's, whose tasks are the todos in its front matter. Its text only explains them.
func readCursor(f file) (*reading, error) {
	lines, _, err := classify(f)
	if err != nil {
		return nil, err
	}
	found := &reading{Plan: Plan{Title: frontTitle(lines), Commands: takeCommands(lines)}}
	found.Context = paragraphs(frontText(lines, "overview"), join(context(lines), false))
	for _, key := range todoKeys {
		source := todoLines(lines, key)
		if source == nil {
			continue
		}
		root, err := parseTodos(source)
		if err != nil {
			return nil, f.errorAt(source[0].number, "the %s in the front matter are not YAML: %v", key, err).
				Hint("Correct the YAML. Put quotes around text that contains characters such as : or #.")
		}
		for _, node := range todosIn(root) {
			found.addTodo(todo{node, lines}, newlineOf(f.text))
		}
	}
	return found, nil
}

var plainContent = regexp.MustCompile(`^([\s-]*(?:content|name):\s+)([^\s"'|>].*?)\s*$`)

// parseTodos keeps each line at its number. It first quotes the texts, in which agents and people write ": " and " #" freely.
func parseTodos(source []*line) (*yaml.Node, error) {
	written := make([]string, source[0].number-1)
	quoted := slices.Clone(written)
	for _, l := range source {
		written = append(written, l.text)
		if match := plainContent.FindStringSubmatch(l.text); match != nil {
			quoted = append(quoted, match[1]+strconv.Quote(match[2]))
		} else {
			quoted = append(quoted, l.text)
		}
	}
	var root yaml.Node
	if yaml.Unmarshal([]byte(strings.Join(quoted, "\n")), &root) == nil {
		return &root, nil
	}
	return &root, yaml.Unmarshal([]byte(strings.Join(written, "\n")), &root)
}

func todosIn(node *yaml.Node) (todos []*yaml.Node) {
	if key, _ := (todo{node: node}).field("content"); key != nil {
		return []*yaml.Node{node}
	}
	for _, child := range node.Content {
		todos = append(todos, todosIn(child)...)
	}
	return todos
}

// todo is one task, with the lines of its file.
type todo struct {
	node  *yaml.Node
	lines []*line
}

// field returns a nil key, and an empty value, for a field that the todo lacks.
func (t todo) field(name string) (key, value *yaml.Node) {
	if t.node.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(t.node.Content, 2) {
			if pair[0].Value == name {
				return pair[0], pair[1]
			}
		}
	}
	return nil, &yaml.Node{}
}

func (t todo) text(name string) string {
	_, value := t.field(name)
	return strings.TrimSpace(value.Value)
}

func (r *reading) addTodo(t todo, newline string) {
	e := &entry{line: t.node.Line}
	e.ID = oneLine(t.text("id"))
	switch strings.ToLower(t.text("status")) {
	case "cancelled", "canceled":
		r.leftOut = append(r.leftOut, e.ID)
		return
	case "completed", "complete", "done":
		e.Done = true
	}
	title, rest, _ := strings.Cut(t.text("content"), "\n")
	e.Title, e.Text = cmp.Or(oneLine(title), e.ID), strings.TrimSpace(rest)
	e.TestsOnly = onlyTests(e.Title, "", nil)
	for _, field := range fieldsOf(splitLines(e.Text)) {
		e.takePermission(field)
	}
	_, needs := t.field("dependencies")
	for _, need := range needs.Content {
		e.needs = append(e.needs, reference{id: need.Value, line: need.Line})
	}
	e.tick, e.untick = []edit{t.setStatus("completed", newline)}, []edit{t.setStatus("pending", newline)}
	r.entries = append(r.entries, e)
}

// setStatus returns the edit that gives the todo a status, adding the field if need be.
func (t todo) setStatus(status, newline string) edit {
	key, value := t.field("status")
	switch {
	case key == nil:
		first := t.node.Content[0]
		separator := newline + strings.Repeat(" ", first.Column-1)
		if t.node.Style == yaml.FlowStyle {
			separator = ", "
		}
		return t.replace(first, "", "status: "+status+separator)
	case value.Value == "" && value.Style == 0:
		return t.replace(key, "status:", "status: "+status)
	}
	return t.replace(value, value.Value, status)
}

// replace returns the edit of the first old at or after the place of a node.
func (t todo) replace(at *yaml.Node, old, with string) edit {
	l := t.lines[min(at.Line, len(t.lines))-1]
	letters := []rune(l.text)
	from := len(string(letters[:min(at.Column-1, len(letters))]))
	skipped := strings.Index(l.text[from:], old)
	if skipped < 0 {
		return l.replace(from, from, with)
	}
	return l.replace(from+skipped, from+skipped+len(old), with)
}
