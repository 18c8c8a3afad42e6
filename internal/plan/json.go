package plan

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/approval"
)

// What the JSON formats share. They use gjson because it says where each value
// stands, which ticking needs.

func (f file) isJSON() bool {
	ext := strings.ToLower(filepath.Ext(f.name))
	return ext == ".json" || ext != ".md" && strings.HasPrefix(strings.TrimSpace(f.text), "{")
}

func (f file) json() (object, error) {
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(f.text), new(json.RawMessage))); ok {
		return object{}, f.errorAt(f.lineOf(max(int(bad.Offset)-1, 0)), "%v", bad).Hint("Correct the JSON.")
	}
	root := gjson.Parse(f.text)
	return object{root, f.lineOf(root.Index)}, nil
}

// object is a JSON object that describes a task or a step.
type object struct {
	gjson.Result
	line int
}

// objects returns the items of a list of tasks or steps, which may be absent.
func (f file) objects(parent object, name string) ([]object, error) {
	list := parent.Get(name)
	if list.Type == gjson.Null {
		return nil, nil
	}
	var items []object
	line, from := parent.line, parent.Index
	for _, item := range list.Array() {
		line, from = line+strings.Count(f.text[from:max(from, item.Index)], "\n"), max(from, item.Index)
		if !list.IsArray() || !item.IsObject() {
			return nil, f.errorAt(line, "%q must be a list of objects", name).Hint(`Write each like {"id": 1, "title": "…"}.`)
		}
		items = append(items, object{item, line})
	}
	return items, nil
}

func (o object) text(name string) string { return strings.TrimSpace(o.Get(name).String()) }

// list reads fields that hold one value or several.
func (o object) list(names ...string) (values []string) {
	for _, name := range names {
		for _, item := range o.Get(name).Array() {
			if value := strings.TrimSpace(item.String()); value != "" {
				values = append(values, value)
			}
		}
	}
	return values
}

// set returns the edit that gives a field a value, adding the field if need be.
func (o object) set(name, value string) edit {
	if old := o.Get(name); old.Exists() {
		return edit{old.Index, old.Index + len(old.Raw), value}
	}
	field := `"` + name + `": ` + value
	if len(o.Map()) > 0 {
		field = ", " + field
	}
	end := o.Index + len(strings.TrimRight(o.Raw[:len(o.Raw)-1], " \t\r\n"))
	return edit{end, end, field}
}

// entry reads the fields that the formats agree on. The body may hold Unlock
// and Untestable lines, as a Markdown task's does.
func (o object) entry(body ...string) *entry {
	e := &entry{line: o.line}
	e.ID, e.Title, e.Text = o.text("id"), oneLine(o.text("title")), paragraphs(body...)
	e.Criteria = o.list("acceptanceCriteria")
	for _, item := range o.Get("unlock").Array() {
		set, err := approval.ParseAll([]string{item.String()})
		e.takeUnlock(item.String(), set, err)
	}
	e.TestsOnly = onlyTests(e.Title, "", nil)
	for _, field := range fieldsOf(splitLines(e.Text)) {
		e.takePermission(field)
	}
	for _, id := range o.list("dependencies", "dependsOn") {
		e.needs = append(e.needs, reference{id: id, line: o.line})
	}
	return e
}

func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + ": " + value
}
