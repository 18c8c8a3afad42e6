package task

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"pear/internal/engine"
	"pear/internal/project"
	"pear/internal/prompt"
	"pear/internal/step"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// sections puts what is stable first, so that providers can cache it.
func (t *Task) sections(ctx context.Context, r *engine.Run, b Brief, own ...prompt.Section) ([]prompt.Section, error) {
	ways, err := waysToRun(ctx, r)
	_, files, unlisted := r.Referee.Layout(ctx)
	notes, unread := earlierNotes(ctx, r, t.Title)
	codeMap := prompt.Section{Title: "Map of the code", Body: shortMap(files, t.HeldOut, t.words(b)), Rank: prompt.Background}
	return slices.Concat(ways, []prompt.Section{codeMap, b.Earlier.code()}, b.Earlier.words(), b.Sections, own, []prompt.Section{
		{Title: "Notes from earlier tasks", Body: prompt.List(notes), Rank: prompt.Background},
		{Title: "What came of the last attempt", Body: prompt.List(t.Findings), Rank: prompt.Important},
		{Title: "Guidance from the person", Body: prompt.List(t.Guidance)},
	}), cmp.Or(err, unlisted, unread)
}

// waysToRun tells an agent what Pear will run.
func waysToRun(ctx context.Context, r *engine.Run) ([]prompt.Section, error) {
	commands, err := r.Referee.Commands(ctx)
	suites, _, unlisted := r.Referee.Layout(ctx)
	var ways []string
	for _, suite := range suites {
		ways = append(ways, testrun.HowToRun(suite))
	}
	return []prompt.Section{
		{Title: "How Pear runs the tests", Body: prompt.List(ways), Rank: prompt.Important},
		{Title: "Commands that must succeed", Body: prompt.List(commands), Rank: prompt.Important},
	}, cmp.Or(err, unlisted)
}

func (t *Task) implementersSections(ctx context.Context, r *engine.Run, b Brief, tests testrun.Report) ([]prompt.Section, error) {
	unlocked := prompt.Section{Title: "Unlocked tests, which you may change", Body: prompt.List(t.implementersUnlock(b).Names())}
	if b.Review.hasOpen() {
		return t.sections(ctx, r, b, unlocked, b.Review.section())
	}
	authors, err := r.Workspace.Changes(ctx, r.Work.Pinned(Start), r.Work.Pinned(lockedPin))
	if err != nil {
		return nil, err
	}
	stubs := slices.DeleteFunc(workspace.Paths(authors), func(file string) bool { return !project.IsCode(file) })
	return t.sections(ctx, r, b, t.failingTests(tests, stubs), t.passingTests(), unlocked)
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

// failingTests describes the tests that the implementer is to turn green. How they fail on stubs would tell it nothing.
func (t *Task) failingTests(report testrun.Report, stubs []string) prompt.Section {
	section := prompt.Section{Title: "Tests that must pass", Rank: prompt.Important}
	tests := report.Failing()
	if len(t.Targets) > 0 {
		tests = slices.DeleteFunc(tests, func(test testrun.Test) bool { return !slices.Contains(t.Targets, test.ID) })
	} else {
		section.Title = "Tests that fail now; make those that belong to this task pass"
	}
	if len(stubs) == 0 || len(t.Targets) == 0 {
		section.Body = DescribeTests(tests)
	} else {
		section.Body = prompt.List(namesByFile(tests)) + "\nTheir author left stubs for you to replace, in " + text.Some(stubs) + "."
	}
	return section
}

// namesByFile gives a line for each file of some tests, with the first few names.
func namesByFile(tests []testrun.Test) (lines []string) {
	names := map[string][]string{}
	for _, test := range tests {
		names[test.File] = append(names[test.File], test.Name)
	}
	for _, file := range slices.Sorted(maps.Keys(names)) {
		lines = append(lines, file+": "+text.Some(names[file]))
	}
	return lines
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
