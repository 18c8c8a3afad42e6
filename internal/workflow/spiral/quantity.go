package spiral

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"pear/internal/text"
)

// Quantity is a number that the program must output.
type Quantity struct {
	Name, Meaning, Unit string
	Tolerance           float64 // in the unit, or in percent if Relative
	Relative            bool
	Min, Max            float64 // infinite where there is no bound
}

// Values holds a pass's finite numbers by the names of their quantities.
type Values map[string]float64

// change returns how far the quantity moved between two passes, in the terms of
// its tolerance. It is infinite for a relative move away from zero, and there
// is none unless both passes have a number.
func (q Quantity) change(before, after Values) (change float64, known bool) {
	from, had := before[q.Name]
	to, has := after[q.Name]
	change = math.Abs(to - from)
	switch {
	case !had || !has:
		return 0, false
	case !q.Relative || change == 0:
		return change, true
	case from == 0:
		return math.Inf(1), true
	}
	return 100 * (change / math.Abs(from)), true
}

// converged reports whether the change is within the tolerance.
func (q Quantity) converged(before, after Values) bool {
	const slack = 1 + 1e-9 // 1.1 - 1.0 is a little over 0.1 in binary.
	change, known := q.change(before, after)
	return known && change <= q.Tolerance*slack
}

func (q Quantity) outOfBounds(values Values) bool {
	value, has := values[q.Name]
	return has && (value < q.Min || value > q.Max)
}

func (q Quantity) describeValue(values Values) string {
	if value, has := values[q.Name]; has {
		return Figure{q.Name, value, q.Unit}.String()
	}
	return "none"
}

func (q Quantity) describeChange(before, after Values) string {
	switch change, known := q.change(before, after); {
	case !known:
		return "none yet"
	case q.Relative && before[q.Name] == 0 && change > 0:
		return "from zero"
	default:
		return q.describeAmount(text.Rounded(change, 3))
	}
}

func (q Quantity) describeTolerance() string { return q.describeAmount(text.Number(q.Tolerance)) }

func (q Quantity) describeAmount(amount string) string {
	if q.Relative {
		return amount + "%"
	}
	return strings.TrimSpace(amount + " " + q.Unit)
}

// finite reads a number that is neither NaN nor infinite.
func finite(s string) (float64, error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(strings.ReplaceAll(s, "−", "-")), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, errors.New("not a finite number")
	}
	return value, nil
}
