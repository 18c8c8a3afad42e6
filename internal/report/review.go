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
	Source  string `json:"source,omitempty"`  // of its test file, if it is confirmed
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

// ReviewSection writes the review up in Markdown, with the confirmed findings first.
func (r Review) ReviewSection(most int) string {
	refuted := slices.DeleteFunc(slices.Clone(r.Findings), func(f ReviewFinding) bool { return f.Confirmed })
	findings := append(r.Confirmed(), refuted...)
	var list strings.Builder
	for _, f := range findings[:min(len(findings), most)] {
		fmt.Fprintf(&list, "\n- **%s**: %s %s", f.outcome(), text.Span(text.Line(f.Test, 120)), text.Prose(text.Line(f.Why, 300)))
	}
	if more := len(findings) - most; more > 0 {
		fmt.Fprintf(&list, "\n- … and %d more", more)
	}
	return text.Section("Review", strings.TrimSpace(text.Prose(r.Outline())+"\n"+list.String()))
}

// standing gives both sides of each dispute, and the findings that were never mended.
func (r Review) standing() (concerns []Concern) {
	for _, f := range r.Findings {
		switch {
		case f.Open():
			concerns = append(concerns, Concern{Kind: OpenFinding, Text: f.Test + " " + f.Why + failure(f)})
		case f.Dispute != "":
			sides := fmt.Sprintf("%s %s%s. The implementer says: %s", f.Test, text.Line(f.Why, 160), failure(f), f.Dispute)
			concerns = append(concerns, Concern{Kind: DisputedFinding, Text: sides})
		}
	}
	return concerns
}

// failure quotes the gist of how a finding's test fails.
func failure(f ReviewFinding) string {
	return " (" + cmp.Or(text.Line(f.Failing[0].Output, 120), "it printed nothing") + ")"
}
