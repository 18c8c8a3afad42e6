package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// mostPhased bounds the tasks whose phases become dependencies, which grow with its square.
const mostPhased = 1000

var (
	phaseHeading = regexp.MustCompile(`(?i)^\W*phase\s+\w+`)
	storyPhase   = regexp.MustCompile(`(?i)user stor|\bUS\d`)
	specKitID    = regexp.MustCompile(`^T\d{3}`)
)

// orderPhases makes each of spec-kit's phases wait for the one before. Those
// of user stories wait only for what precedes them all, and run side by side.
func orderPhases(entries []*entry) {
	if len(entries) > mostPhased || slices.ContainsFunc(entries, func(e *entry) bool { return !specKitID.MatchString(e.ID) }) {
		return
	}
	var awaited, current []*entry
	phase := ""
	for _, e := range entries {
		i := slices.IndexFunc(e.Headings, phaseHeading.MatchString)
		if i < 0 {
			continue
		}
		if next := e.Headings[i]; next != phase && (!storyPhase.MatchString(next) || !storyPhase.MatchString(phase)) {
			awaited, current = current, nil
		}
		phase, e.after, current = e.Headings[i], awaited, append(current, e)
	}
}

// orderWaves reads Kiro's graph, whose waves list steps. A task waits for each earlier one that has a step in an earlier wave.
func orderWaves(entries []*entry, lines []*line) {
	waves := map[string]int{}
	for _, l := range lines {
		if l.fence == nil || l != l.fence.first || l.fence.last == nil || !strings.HasPrefix(l.fence.info, "json") {
			continue
		}
		for n, wave := range gjson.Get(join(lines[l.number:l.fence.last.number-1], false), "waves.#.tasks").Array() {
			for _, id := range wave.Array() {
				waves[id.String()] = n + 1
			}
		}
	}
	if len(waves) == 0 || len(entries) > mostPhased {
		return
	}
	own := map[*entry][]int{}
	for i, e := range entries {
		for _, id := range append([]string{e.ID}, e.stepIDs...) {
			if waves[id] > 0 {
				own[e] = append(own[e], waves[id])
			}
		}
		for _, earlier := range entries[:i] {
			if own[e] != nil && own[earlier] != nil && slices.Min(own[earlier]) < slices.Max(own[e]) {
				e.after = append(e.after, earlier)
			}
		}
	}
}
