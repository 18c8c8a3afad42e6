package task

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"pear/internal/config"
	"pear/internal/engine"
	"pear/internal/prompt"
	"pear/internal/testrun"
	"pear/internal/text"
)

// sections puts what is stable first, so that providers can cache it.
func (t *Task) sections(ctx context.Context, r *engine.Run, b Brief, own ...prompt.Section) ([]prompt.Section, error) {
	commands, err := r.Referee.Commands(ctx)
	checks := prompt.Section{Title: "Commands that must succeed", Body: prompt.List(commands), Rank: prompt.Important}
	return slices.Concat([]prompt.Section{howTestsRun(r.Config.Tests.Suites), checks}, b.Sections, own, []prompt.Section{
		{Title: "What came of the last attempt", Body: prompt.List(t.Findings), Rank: prompt.Important},
		{Title: "Guidance from the person", Body: prompt.List(t.Guidance)},
	}), err
}

// howTestsRun describes the configured suites. An agent can tell those that Pear detects for itself.
func howTestsRun(suites []config.Suite) prompt.Section {
	var items []string
	for _, suite := range suites {
		item := fmt.Sprintf("`%s`, in %s", cmp.Or(suite.Command, suite.Runner), cmp.Or(suite.Dir, "."))
		for _, name := range slices.Sorted(maps.Keys(suite.Env)) {
			item += fmt.Sprintf(", with %s=%s", name, suite.Env[name])
		}
		items = append(items, item)
	}
	return prompt.Section{Title: "How Pear runs the tests", Body: prompt.List(items), Rank: prompt.Background}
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
