package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pear/internal/referee"
	"pear/internal/text"
)

// Review is what came of a run's review.
type Review struct {
	Findings []ReviewFinding `json:"review,omitempty"`
	State    ReviewState     `json:"review_state,omitempty"`
	Problem  string          `json:"review_problem,omitempty"` // why it failed, or was left out
}

// ReviewState says whether a review took place. It is empty until the run comes to that.
type ReviewState string

// The states.
const (
	ReviewDone    ReviewState = "done"
	ReviewLeftOut ReviewState = "left out"
	ReviewFailed  ReviewState = "failed"
)

// ReviewFinding is a reviewer's finding, and what became of it.
type ReviewFinding struct {
	referee.ReviewFinding
	Source  string `json:"source,omitempty"`  // of its test file
	Mended  bool   `json:"mended,omitempty"`  // its tests pass now
	Dispute string `json:"dispute,omitempty"` // why the implementer holds its test to be wrong
}

// Open reports a confirmed finding that is neither mended nor disputed.
func (f ReviewFinding) Open() bool { return f.Confirmed && !f.Mended && f.Dispute == "" }

// String says on one line what became of a finding.
func (f ReviewFinding) String() string { return f.outcome() + ": " + f.Test + " " + f.Why }

func (f ReviewFinding) outcome() string {
	switch {
	case !f.Confirmed:
		return "Not confirmed"
	case f.Mended:
		return "Mended"
	case f.Dispute != "":
		return "Disputed"
	}
	return "Confirmed"
}

// HasOpen reports whether a confirmed finding waits for the implementer.
func (r Review) HasOpen() bool { return slices.ContainsFunc(r.Findings, ReviewFinding.Open) }

// HasDisputed reports whether the implementer disputes a confirmed finding.
func (r Review) HasDisputed() bool {
	return slices.ContainsFunc(r.Findings, func(f ReviewFinding) bool { return f.Dispute != "" })
}

// Confirmed lists the findings that a test has shown, whatever became of them.
func (r Review) Confirmed() []ReviewFinding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f ReviewFinding) bool { return !f.Confirmed })
}

// Outline sums the review up in a sentence, or is empty if the run has not come to it.
func (r Review) Outline() string {
	switch {
	case r.State == "":
		return ""
	case r.State == ReviewLeftOut:
		return "The review was left out: " + r.Problem + "."
	case r.State == ReviewFailed:
		return "The review failed, which changes no verdict: " + strings.TrimSuffix(r.Problem, ".") + "."
	case len(r.Findings) == 0:
		return "The reviewer found nothing."
	}
	return fmt.Sprintf("The reviewer made %s, and Pear confirmed %d.", text.Count(len(r.Findings), "finding"), len(r.Confirmed()))
}

// reviewItem says what the review tried, with the confirmed findings first.
func (r Review) reviewItem() Item {
	item := Item{Kind: OfReview, Text: r.Outline(), Status: string(r.State)}
	refuted := slices.DeleteFunc(slices.Clone(r.Findings), func(f ReviewFinding) bool { return f.Confirmed })
	for _, f := range append(r.Confirmed(), refuted...) {
		item.Items = append(item.Items, Item{Kind: OfFinding, Text: f.Why, Status: f.outcome(), Tests: []string{f.Test}})
	}
	return item
}

// ReviewSection writes the review up in Markdown, for the evidence.
func (r Review) ReviewSection(most int) string {
	w := writer{Limits: Page}
	item := r.reviewItem()
	lines := []string{w.prose(item.Text), ""}
	for _, line := range w.nested(w.first(item.Items, most)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	if w.cut {
		lines = append(lines, fmt.Sprintf("- … and %d more", len(item.Items)-most))
	}
	return text.Section("Review", strings.Join(lines, "\n"))
}

// standing gives both sides of each dispute, and the findings that were never mended.
func (r Review) standing() (concerns []Concern) {
	for _, f := range r.Findings {
		switch {
		case f.Open():
			concerns = append(concerns, Concern{Kind: OpenFinding, Text: f.Test + " " + f.Why + failure(f)})
		case f.Dispute != "":
			sides := fmt.Sprintf("%s %s%s. The implementer says: %s", f.Test, f.Why, failure(f), f.Dispute)
			concerns = append(concerns, Concern{Kind: DisputedFinding, Text: sides})
		}
	}
	return concerns
}

// failure quotes the gist of how a finding's test fails.
func failure(f ReviewFinding) string {
	return " (" + cmp.Or(text.Line(f.Failing[0].Output, 120), "it printed nothing") + ")"
}
