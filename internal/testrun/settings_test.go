package testrun

import (
	"regexp/syntax"
	"testing"

	"pear/internal/project"
)

// A file that a runner reads, but that package project does not call settings, would never be compared.
func TestProjectKnowsEveryRunnersSettings(t *testing.T) {
	for _, r := range runners {
		for _, file := range r.settings {
			parsed, err := syntax.Parse(file.name, syntax.Perl)
			if err != nil {
				t.Fatal(err)
			}
			for _, name := range spellings(parsed) {
				if !project.IsSetting(name) {
					t.Errorf("%s reads %s, which project/settings.go does not list", r.name, name)
				}
			}
		}
	}
}

// spellings returns a name for each way through a pattern.
func spellings(pattern *syntax.Regexp) (names []string) {
	switch pattern.Op {
	case syntax.OpLiteral:
		return []string{string(pattern.Rune)}
	case syntax.OpCharClass:
		for _, r := range pattern.Rune { // the ends of its ranges
			names = append(names, string(r))
		}
		return names
	case syntax.OpAnyCharNotNL:
		return []string{"x"}
	case syntax.OpEmptyMatch, syntax.OpQuest, syntax.OpStar:
		names = []string{""}
	case syntax.OpConcat:
		names = []string{""}
		for _, part := range pattern.Sub {
			var longer []string
			for _, start := range names {
				for _, end := range spellings(part) {
					longer = append(longer, start+end)
				}
			}
			names = longer
		}
		return names
	}
	for _, choice := range pattern.Sub {
		names = append(names, spellings(choice)...)
	}
	return names
}

func TestWhatComesBeforeTheTestsIsASetting(t *testing.T) {
	const tasks = `{"dependsOn": [], "tasks": { // Turbo allows comments.
		"build": {"dependsOn": ["^build"]}, "test": {"dependsOn": ["^build"], "cache": false}}}`
	values := FormatOf("turbo.json").Read("turbo.json", tasks)
	if len(values) != 1 || values["test.dependsOn"].Text != `["^build"]` {
		t.Errorf("got %v", values)
	}
}
