package task

import (
	"cmp"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/step"
	"pear/internal/text"
)

// Earlier is the work that a run follows up. It tells the agents what the new request means, and demands nothing.
type Earlier struct {
	Requests []string `json:"requests,omitempty"` // the oldest first
	Diffs    []string `json:"diffs,omitempty"`
	Notes    []string `json:"notes,omitempty"`
}

// Add takes in one more run, with its request if its workflow keeps one.
func (e *Earlier) Add(title, request string, past engine.Past) {
	const longestRequest, longestDiff = 16 << 10, 32 << 10
	request = cmp.Or(request, strings.TrimSpace(title+"\n\n"+prompt.List(past.Tasks)))
	e.Requests = append(e.Requests, text.Clip(request, longestRequest))
	if past.Diff != "" {
		diff := text.Fence("diff", text.ClipDiff(past.Diff, longestDiff))
		if !past.Landed {
			diff = "This run stopped early, so your folder lacks some of its change.\n\n" + diff
		}
		e.Diffs = append(e.Diffs, diff)
	}
	for _, s := range past.Steps {
		if s.Role != step.Reviewer {
			e.addNotes(engine.Reply{Text: s.Notes})
		}
	}
}

// addNotes keeps an agent's summary, and its lines that outlast the task.
func (e *Earlier) addNotes(reply engine.Reply) {
	notes := []string{reply.Prose()}
	for _, word := range []string{"ASSUMED", step.Note, step.NotDone, step.Question} {
		for _, words := range said(reply, word) {
			notes = append(notes, word+": "+words)
		}
	}
	for _, note := range notes {
		if note = text.Line(note, 1000); note != "" && !slices.Contains(e.Notes, note) {
			e.Notes = append(e.Notes, note)
		}
	}
}

// words returns what every agent may know of the earlier work.
func (e Earlier) words() []prompt.Section {
	if len(e.Requests) == 0 {
		return nil
	}
	const preface = "Your task follows up on this. Keep what it asked for, except where your task says otherwise.\n\n"
	return []prompt.Section{
		{Title: "The earlier request", Body: preface + strings.Join(e.Requests, "\n\nAnd after that:\n\n"), Rank: prompt.Important},
		{Title: "Notes from the earlier work", Body: prompt.List(e.Notes), Rank: prompt.Important},
	}
}

// code returns what a blind author may not know.
func (e Earlier) code() prompt.Section {
	return prompt.Section{Title: "The earlier change", Body: strings.Join(e.Diffs, "\n\n"), Rank: prompt.Background}
}

// Request is a task in its own words alone.
func Request(task plan.Task) string { return requestOf(task).Body }
