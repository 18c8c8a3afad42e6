package referee

import (
	"math"
	"strings"
	"testing"
)

func TestOnlyFiniteNumbersAreValues(t *testing.T) {
	quantities := []string{"x"}
	if values, problem := readNumbers("\n{\"note\": \"hi\",\r\n \"x\": -1.5e3}\n", quantities); problem != "" || values["x"] != -1500 {
		t.Errorf("got %v, %q", values, problem)
	}
	for output, want := range map[string]string{
		`{"x": NaN}`:                       "gives NaN for x",
		`{"x": -Infinity}`:                 "gives -Infinity for x",
		`{"x": 1e999}`:                     "gives 1e999 for x",
		`{"x": null}`:                      "gives null for x",
		`{"x": "1.5"}`:                     "not a finite number",
		`{"x": [1]}`:                       "not a finite number",
		`{"y": 1}`:                         "0 values for x",
		`{"x": 1, "x": 2}`:                 "2 values for x",
		`{"x": 1} in total`:                "not exactly one JSON object",
		`{"x": 1,5}`:                       "not exactly one JSON object",
		`{"x": 12`:                         "not exactly one JSON object",
		`x is {"x": 1}`:                    "not a JSON object",
		``:                                 "not a JSON object",
		strings.Repeat(" ", MostPrinted+1): "more than 1 MiB",
	} {
		if values, problem := readNumbers(output, quantities); values != nil || !strings.Contains(problem, want) {
			t.Errorf("%.40q: got %v, %q", output, values, problem)
		}
	}
}

func FuzzReadNumbers(f *testing.F) {
	f.Add(`{"x": 1.5}`)
	f.Fuzz(func(t *testing.T, output string) {
		if values, _ := readNumbers(output, []string{"x"}); math.IsNaN(values["x"]) || math.IsInf(values["x"], 0) {
			t.Errorf("x is %v", values["x"])
		}
	})
}
