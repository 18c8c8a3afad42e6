package plan

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/fault"
	"pear/internal/text"
)

// readTaskMaster reads Task Master's tasks.json, with or without tags.
func readTaskMaster(f file) (*reading, error) {
	list, err := f.taggedList()
	if err != nil {
		return nil, err
	}
	tasks, err := f.objects(list, "tasks")
	if err != nil {
		return nil, err
	}
	found := &reading{Plan: Plan{Title: oneLine(cmp.Or(list.text("metadata.projectName"), list.text("meta.projectName"))), Context: list.text("metadata.description")}}
	for _, task := range tasks {
		subtasks, err := f.objects(task, "subtasks")
		if err != nil {
			return nil, err
		}
		if e := taskMasterEntry(task, subtasks); shelved(task) {
			found.leftOut = append(append(found.leftOut, e.ID), e.stepIDs...)
		} else {
			found.entries = append(found.entries, e)
		}
	}
	return found, nil
}

// CurrentTag returns the tag that Task Master's state names for its tasks file, or "" for master.
func CurrentTag(path string) string {
	state, _ := text.ReadFile(filepath.Join(path, "..", "..", "state.json")) // Few plans have one.
	if tag := gjson.Get(state, "currentTag").Str; tag != "master" && filepath.Base(path) == "tasks.json" {
		return tag
	}
	return ""
}

// taggedList finds the object that holds the tag's tasks.
func (f file) taggedList() (object, error) {
	root, err := f.json()
	if err != nil {
		return root, err
	}
	tag, tags := cmp.Or(f.tag, "master"), []string(nil)
	if root.Get("tasks").IsArray() {
		if tags = []string{"master"}; tag == "master" {
			return root, nil
		}
	}
	for name, list := range root.ForEach {
		if root.IsObject() && list.Get("tasks").IsArray() {
			if tags = append(tags, name.Str); name.Str == tag {
				return object{list, f.lineOf(list.Index)}, nil
			}
		}
	}
	if tags == nil {
		return root, fault.New(fault.Input, "%s has no tasks", f.name).Hint(`A JSON plan holds "tasks" (Task Master) or "userStories" (Ralph).`)
	}
	return root, fault.New(fault.Input, "%s has no tag %q", f.name, tag).Hint("Choose one with --tag: %s.", strings.Join(tags, ", "))
}

func taskMasterEntry(task object, subtasks []object) *entry {
	var steps, titles, stepIDs []string
	var tick []edit
	untick := []edit{task.set("status", `"pending"`)}
	if !finished(task) {
		tick = append(tick, task.set("status", `"done"`))
	}
	for _, subtask := range subtasks {
		stepIDs = append(stepIDs, task.text("id")+"."+subtask.text("id"))
		if shelved(subtask) {
			continue
		}
		untick = append(untick, subtask.set("status", `"pending"`))
		mark := "x"
		if !finished(subtask) {
			mark, tick = " ", append(tick, subtask.set("status", `"done"`))
		}
		titles = append(titles, subtask.text("title"))
		step := fmt.Sprintf("- [%s] %s", mark, paragraphs(subtask.text("title"), describe(subtask)))
		steps = append(steps, strings.NewReplacer("\n\n", "\n\n  ", "\n", "\n  ").Replace(step))
	}
	e := task.entry(describe(task), paragraphs(steps...))
	e.Done, e.tick, e.stepIDs = len(tick) == 0, tick, stepIDs
	e.untick = untick
	e.TestsOnly = onlyTests(e.Title, "", titles)
	return e
}

func describe(task object) string {
	return paragraphs(task.text("description"), task.text("details"), labelled("Test strategy", task.text("testStrategy")))
}

func finished(task object) bool { return hasStatus(task, "done", "completed") }
func shelved(task object) bool  { return hasStatus(task, "cancelled", "canceled", "deferred") }

func hasStatus(task object, words ...string) bool {
	return slices.Contains(words, strings.ToLower(task.text("status")))
}
