package plan_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"pear/internal/fault"
	"pear/internal/plan"
)

func sample(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func parse(t testing.TB, name, source string) *plan.Plan {
	t.Helper()
	p, err := plan.Parse(name, []byte(source), "")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

type expectation struct {
	Done  int
	Open  []string
	Error string
}

func samples(t testing.TB) (all map[string]expectation) {
	t.Helper()
	if err := json.Unmarshal(sample(t, "expected.json"), &all); err != nil {
		t.Fatal(err)
	}
	return all
}

func TestSamples(t *testing.T) {
	for name, want := range samples(t) {
		t.Run(name, func(t *testing.T) {
			p, err := plan.Parse(name, sample(t, name), "")
			if want.Error != "" {
				if fault.KindOf(err) != fault.Input || !strings.Contains(err.Error(), want.Error) {
					t.Fatalf("got %v, want an input error with %q", err, want.Error)
				}
				return
			} else if err != nil {
				t.Fatal(err)
			}
			var open []string
			for _, task := range p.Tasks {
				if !task.Done {
					open = append(open, task.Title)
				}
			}
			if len(open) != len(want.Open) || len(p.Tasks)-len(open) != want.Done {
				t.Fatalf("got %d tasks with %q open, want %+v", len(p.Tasks), open, want)
			}
			for i, part := range want.Open {
				if !strings.Contains(open[i], part) {
					t.Errorf("open task %d is %q, want %q", i+1, open[i], part)
				}
			}
		})
	}
}
