package plan

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"
)

func isRalph(f file) bool { return f.isJSON() && gjson.Get(f.text, "userStories").Exists() }

// readRalph reads Ralph's prd.json: user stories, by priority, that pass or do not.
func readRalph(f file) (*reading, error) {
	root, err := f.json()
	if err != nil {
		return nil, err
	}
	stories, err := f.objects(root, "userStories")
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(stories, func(a, b object) int { return cmp.Compare(priority(a), priority(b)) })
	found := &reading{Plan: Plan{Title: oneLine(cmp.Or(root.text("project"), root.text("name"))), Context: root.text("description")}}
	for _, story := range stories {
		e := story.entry(story.text("description"), labelled("Notes", story.text("notes")))
		e.Done, e.tick = story.text("passes") == "true", []edit{story.set("passes", "true")}
		e.untick = []edit{story.set("passes", "false")}
		found.entries = append(found.entries, e)
	}
	return found, nil
}

// priority puts stories without a number last.
func priority(story object) float64 {
	if number, err := strconv.ParseFloat(story.text("priority"), 64); err == nil {
		return number
	}
	return math.Inf(1)
}
