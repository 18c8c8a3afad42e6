package referee

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/text"
)

// MostPrinted bounds what a program may print on standard output.
const MostPrinted = 1 << 20

// readNumbers takes a finite number for each name from the program's output, or says why it cannot.
func readNumbers(output string, names []string) (values map[string]float64, problem string) {
	if len(output) > MostPrinted {
		return nil, fmt.Sprintf("the program printed more than %d MiB", MostPrinted>>20)
	}
	// gjson reads NaN and Infinity, which some languages print and JSON lacks, so they can be named.
	document, found := gjson.Parse(output), map[string][]gjson.Result{}
	if !document.IsObject() {
		return nil, fmt.Sprintf("the program's output is not a JSON object: %q", text.Line(output, 200))
	}
	for key, value := range document.ForEach {
		found[key.Str] = append(found[key.Str], value)
	}
	values = map[string]float64{}
	for _, name := range names {
		if len(found[name]) != 1 {
			return nil, fmt.Sprintf("the program's output has %s for %s", text.Count(len(found[name]), "value"), name)
		}
		value, err := strconv.ParseFloat(found[name][0].Raw, 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return nil, fmt.Sprintf("the program gives %s for %s, which is not a finite number", text.Line(found[name][0].Raw, 80), name)
		}
		values[name] = value
	}
	if !gjson.Valid(output) {
		return nil, fmt.Sprintf("the program's output is not exactly one JSON object: %q", text.Line(output, 200))
	}
	return values, ""
}

// programRun is what the claim's program gave.
type programRun struct {
	printed string
	numbers map[string]float64
	problem string
}

func (q *inquiry) program() *programRun {
	if q.known.program != nil {
		return q.known.program
	}
	result := q.run(Experiment{Action: RunProgram, Why: "Running " + text.Line(q.Program.Run, 80), Version: Version{Code: q.Head}})
	p := &programRun{problem: strings.TrimSpace(result.Problem + "\n" + result.Output)}
	if result.Problem == "" {
		p.printed = result.Output
		p.numbers, p.problem = readNumbers(p.printed, q.Program.Numbers)
	}
	q.known.program = p
	return p
}

// checkProgram demands the numbers that the claim's program has to print.
func checkProgram(q *inquiry) []Finding {
	if q.Program == nil || q.program().problem == "" {
		return nil
	}
	return []Finding{Fault(q.program().problem, "The program must print one JSON object with a finite number for each quantity, and send all else to standard error.")}
}
