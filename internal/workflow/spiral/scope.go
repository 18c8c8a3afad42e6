package spiral

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"pear/internal/text"
)

// Scope is what Pear itself takes from scope.md, which a person may edit. The rest of the file is for agents.
type Scope struct {
	Title      string
	Problem    string // Markdown
	Criteria   []Criterion
	Quantities []Quantity
	Commands   Commands
}

// Criterion is one thing that the answer must meet.
type Criterion struct{ ID, Text string }

// parseScope reads a scope. Configured commands beat its own.
func parseScope(name, data string, configured Commands) (scope Scope, err error) {
	var heading string
	var header []string // of the table that is being read
	for i, line := range strings.Split(text.Clean(text.Unmarked(text.Newlines(data))), "\n") {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "# ") && scope.Title == "":
			scope.Title = unescape(line[2:])
		case strings.HasPrefix(line, "## "):
			heading, header = strings.ToLower(strings.Trim(line, "#*: ")), nil
		case heading == "problem":
			scope.Problem += line + "\n"
		case heading == "commands":
			err = scope.Commands.read(line)
		case !strings.Contains(line, "|") || strings.Trim(line, "|-: \t") == "":
		case header == nil:
			header = cells(strings.ToLower(line))
		default:
			err = scope.readRow(heading, header, cells(line))
		}
		if err != nil {
			return scope, fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
	}
	scope.Title, scope.Commands = cmp.Or(scope.Title, "The problem"), configured.over(scope.Commands)
	switch {
	case len(scope.Quantities) == 0:
		err = fmt.Errorf(`%s has no table of quantities under "## Quantities"`, name)
	case len(scope.Criteria) == 0:
		err = fmt.Errorf(`%s has no table of criteria under "## Acceptance criteria"`, name)
	case scope.Commands.Run == "":
		err = fmt.Errorf(`%s has no line "run: …" under "## Commands"`, name)
	}
	return scope, err
}

func (s *Scope) readRow(heading string, header, row []string) error {
	cell := func(column string) string {
		if i := slices.Index(header, column); i >= 0 && i < len(row) {
			return row[i]
		}
		return ""
	}
	switch heading {
	case "acceptance criteria":
		c := Criterion{cell("id"), cell("criterion")}
		if c.ID == "" || c.Text == "" || slices.ContainsFunc(s.Criteria, func(other Criterion) bool { return other.ID == c.ID }) {
			return errors.New("a criterion needs an ID of its own, and its text")
		}
		s.Criteria = append(s.Criteria, c)
	case "quantities":
		q, err := readQuantity(cell)
		if err != nil {
			return err
		} else if slices.ContainsFunc(s.Quantities, func(other Quantity) bool { return other.Name == q.Name }) {
			return fmt.Errorf("there is a second quantity named %s", q.Name)
		}
		s.Quantities = append(s.Quantities, q)
	}
	return nil
}

func readQuantity(cell func(column string) string) (q Quantity, err error) {
	q = Quantity{Name: strings.Trim(cell("name"), "`"), Meaning: cell("meaning"), Unit: cell("unit"), Min: math.Inf(-1), Max: math.Inf(1)}
	if named, _ := regexp.MatchString(`^[A-Za-z]\w{0,63}$`, q.Name); !named {
		return q, fmt.Errorf("%q cannot name a quantity: use letters, digits and _, as in drain_time", text.Line(q.Name, 80))
	}
	tolerance, relative := strings.CutSuffix(cell("tolerance"), "%")
	if !relative {
		tolerance = strings.TrimSuffix(tolerance, q.Unit)
	}
	if q.Tolerance, err = finite(tolerance); err != nil || q.Tolerance < 0 {
		return q, fmt.Errorf("the tolerance of %s is %q: write it as 0.5%%, or as a number in its unit, such as 0.01", q.Name, cell("tolerance"))
	}
	q.Relative = relative
	if relative && q.Unit == "%" {
		return q, fmt.Errorf(`the tolerance of %s could be points or a share of it: write points as a plain number, or name its unit "percent"`, q.Name)
	}
	for i, bound := range []*float64{&q.Min, &q.Max} {
		if column := []string{"min", "max"}[i]; cell(column) == "" {
			continue
		} else if *bound, err = finite(cell(column)); err != nil {
			return q, fmt.Errorf("the %s of %s is %q: write a number such as 1500.5, or nothing", column, q.Name, cell(column))
		}
	}
	if q.Min > q.Max {
		return q, fmt.Errorf("the min of %s is above its max", q.Name)
	}
	return q, nil
}

// cells splits a table's row at the bars that are not escaped.
func cells(row string) (cells []string) {
	row = strings.TrimPrefix(row, "|")
	start := 0
	for i := 0; i < len(row); i++ {
		switch row[i] {
		case '\\':
			i++
		case '|':
			cells, start = append(cells, unescape(row[start:i])), i+1
		}
	}
	return append(cells, unescape(row[start:]))
}

// unescape undoes text.Inline, and what formatters add to it.
func unescape(s string) string {
	return regexp.MustCompile(`\\([[:punct:]])`).ReplaceAllString(strings.TrimSpace(s), "$1")
}
