package plan

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

func isBeads(f file) bool { return strings.EqualFold(filepath.Ext(f.name), ".jsonl") }

// readBeads reads beads' issues.jsonl: an issue on each line, by priority. An epic is only its children.
func readBeads(f file) (*reading, error) {
	var issues []object
	known := map[string]bool{}
	for _, l := range splitLines(f.text) {
		issue := object{gjson.Parse(l.raw), l.number}
		if l.blank() {
			continue
		} else if !gjson.Valid(l.raw) || !issue.IsObject() {
			return nil, f.errorAt(l.number, "this line is not a JSON object").Hint("Export the issues again with `bd export`.")
		}
		issue.Raw, issue.Index = strings.TrimSpace(issue.Raw), l.start+strings.IndexByte(l.raw, '{')
		if cmp.Or(issue.text("_type"), "issue") == "issue" && issue.text("issue_type") != "epic" && !hasStatus(issue, "deferred", "tombstone", "pinned") {
			issues, known[issue.text("id")] = append(issues, issue), true
		}
	}
	slices.SortStableFunc(issues, func(a, b object) int { return cmp.Compare(priority(a), priority(b)) })
	found := &reading{}
	for _, issue := range issues {
		e := issue.entry(issue.text("description"), labelled("Design", issue.text("design")), labelled("Notes", issue.text("notes")))
		e.Done, e.tick, e.needs = hasStatus(issue, "closed"), []edit{issue.set("status", `"closed"`)}, nil
		e.untick = []edit{issue.set("status", `"open"`)}
		e.Criteria = items(issue.text("acceptance_criteria"))
		for _, link := range issue.Get("dependencies").Array() {
			if id := link.Get("depends_on_id").String(); cmp.Or(link.Get("type").Str, link.Get("dep_type").Str) == "blocks" && known[id] {
				e.needs = append(e.needs, reference{id: id, line: issue.line})
			}
		}
		found.entries = append(found.entries, e)
	}
	return found, nil
}
