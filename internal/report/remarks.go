package report

import (
	"regexp"
	"slices"
	"strings"

	"pear/internal/referee"
)

// Remark is what an agent assumed, as the JSON's assumptions give it.
type Remark struct {
	Task string `json:"task,omitempty"`
	Text string `json:"text"`
}

// assume sets Assumed from the agents' remarks, and from the statements that by their test author's word ask for nothing.
func (r *Report) assume(remarks []Item) {
	r.Assumed, r.Assumptions = Distinct(remarks), nil
	for _, item := range r.Assumed {
		if item.Kind == Assumption {
			r.Assumptions = append(r.Assumptions, Remark{Task: item.Task, Text: item.Text})
		}
	}
	for _, task := range r.Tasks {
		for _, c := range task.Criteria {
			if c.Status == referee.CriterionBackground {
				r.Assumed = append(r.Assumed, Item{Kind: Background, Task: task.Title, Text: c.Text})
			}
		}
	}
}

// Distinct says once what several agents, attempts or tasks have said. Of two remarks
// of which one only goes on where the other ends, it keeps the longer.
func Distinct(remarks []Item) (distinct []Item) {
	var said []string
	for _, remark := range remarks {
		words := essence(remark.Text)
		i := slices.IndexFunc(said, func(other string) bool { return goesOn(other, words) || goesOn(words, other) })
		if i < 0 {
			distinct, said = append(distinct, remark), append(said, words)
			continue
		}
		if remark.Task != distinct[i].Task {
			distinct[i].Task = ""
		}
		if len(words) > len(said[i]) {
			distinct[i].Text, said[i] = remark.Text, words
		}
	}
	return distinct
}

// goesOn reports whether a remark is another, perhaps with a further clause.
func goesOn(longer, shorter string) bool {
	rest, found := strings.CutPrefix(longer, shorter)
	return found && (rest == "" || strings.HasPrefix(rest, " ,"))
}

var (
	wordOrSign = regexp.MustCompile(`-?\d+(\.\d+)?|[\pL_][\pL\d_]*|[^\s\pL\d"'` + "`" + `]`)
	filler     = regexp.MustCompile(`^(a|an|the|that|i|we|assumed?|is|are|be|should|will|\))$`)
)

// essence leaves out what makes no difference to a remark. Signs and "not" stay, as they may turn it round.
func essence(remark string) string {
	var words []string
	for _, word := range wordOrSign.FindAllString(strings.ToLower(strings.TrimRight(remark, ". ")), -1) {
		switch {
		case filler.MatchString(word):
		case strings.ContainsAny(word, ";:(—"), word == ".":
			words = append(words, ",")
		default:
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}
