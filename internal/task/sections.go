package task

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/project"
	"pear/internal/prompt"
	"pear/internal/step"
	"pear/internal/syntax"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// sections puts what is stable first, so that providers can cache it.
func (t *Task) sections(ctx context.Context, r *engine.Run, b Brief, own ...prompt.Section) ([]prompt.Section, error) {
	commands, err := r.Referee.Commands(ctx)
	suites, files, unlisted := r.Referee.Layout(ctx)
	notes, unread := earlierNotes(ctx, r, t.Title)
	var ways []string
	for _, suite := range suites {
		ways = append(ways, testrun.HowToRun(suite))
	}
	return slices.Concat([]prompt.Section{
		{Title: "How Pear runs the tests", Body: prompt.List(ways), Rank: prompt.Important},
		{Title: "Commands that must succeed", Body: prompt.List(commands), Rank: prompt.Important},
		{Title: "Map of the code", Body: shortMap(files, t.HeldOut), Rank: prompt.Background},
	}, b.Sections, own, []prompt.Section{
		{Title: "Notes from earlier tasks", Body: prompt.List(notes), Rank: prompt.Background},
		{Title: "What came of the last attempt", Body: prompt.List(t.Findings), Rank: prompt.Important},
		{Title: "Guidance from the person", Body: prompt.List(t.Guidance)},
	}), cmp.Or(err, unlisted, unread)
}

// earlierNotes returns the latest NOTE lines of other tasks, as many as fit a fixed size.
func earlierNotes(ctx context.Context, r *engine.Run, title string) (notes []string, err error) {
	const recent, size = 60, 2000
	steps, err := r.Store.LastSteps(ctx, r.ID, recent)
	room := size
	for _, earlier := range slices.Backward(steps) {
		for _, line := range (engine.Reply{Text: earlier.Notes}).Lines(step.Note) {
			note := text.Line(earlier.Task, 60) + ": " + text.Line(line.Text, 400)
			if earlier.Task != title && len(note) <= room && !slices.Contains(notes, note) {
				notes, room = slices.Insert(notes, 0, note), room-len(note)
			}
		}
	}
	return notes, err
}

// shortMap lists the folders that hold code, the shallowest first, each with its first few files.
func shortMap(files []workspace.File, heldOut []string) string {
	const mostFolders, mostNames = 20, 8
	var folders []string
	names := map[string][]string{}
	for _, file := range files {
		if dir := path.Dir(file.Path); syntax.LanguageOf(file.Path) != "" && project.IsOwn(file.Path) && !slices.Contains(heldOut, file.Path) {
			if names[dir] == nil {
				folders = append(folders, dir)
			}
			names[dir] = append(names[dir], path.Base(file.Path))
		}
	}
	slices.SortStableFunc(folders, func(a, b string) int { return cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")) })
	var items []string
	for _, dir := range folders[:min(len(folders), mostFolders)] {
		item := dir + "/: " + strings.Join(names[dir][:min(len(names[dir]), mostNames)], " ")
		if more := len(names[dir]) - mostNames; more > 0 {
			item += fmt.Sprintf(" and %d more", more)
		}
		items = append(items, item)
	}
	if more := len(folders) - mostFolders; more > 0 {
		items = append(items, "… and "+text.Count(more, "more folder"))
	}
	return prompt.List(items)
}

// failingTests describes the tests that the implementer is to turn green.
func (t *Task) failingTests(report testrun.Report) prompt.Section {
	section := prompt.Section{Title: "Tests that must pass", Rank: prompt.Important}
	tests := report.Failing()
	if len(t.Targets) > 0 {
		tests = slices.DeleteFunc(tests, func(test testrun.Test) bool { return !slices.Contains(t.Targets, test.ID) })
	} else {
		section.Title = "Tests that fail now; make those that belong to this task pass"
	}
	section.Body = DescribeTests(tests)
	return section
}

// DescribeTests lists failed tests for a prompt, the first few with their output.
func DescribeTests(tests []testrun.Test) string {
	const withOutput, most = 5, 50
	var items []string
	for i, test := range tests[:min(len(tests), most)] {
		item := test.Name + " (" + test.File + ")"
		if i < withOutput && test.Output != "" {
			item += "\n" + text.Fence("", text.Clip(test.Output, 1000))
		}
		items = append(items, item)
	}
	if len(tests) > most {
		items = append(items, "… and "+text.Count(len(tests)-most, "more test"))
	}
	return prompt.List(items)
}
