package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"pear/internal/plan"
)

// A build reads and ticks its plan once for each task.

func BenchmarkParse(b *testing.B) {
	for name, data := range map[string][]byte{
		"1000 sections":     sections(1000),
		"1000 native tasks": longPlan(1000),
		"200 KB criterion":  []byte("### Task 1: Big\nAcceptance criteria:\n- It works\n" + strings.Repeat("  A line of the item's text, forty bytes\n", 5000)),
		"200 KB task":       []byte("- [ ] Big\n" + strings.Repeat("  A line of the task's text, forty bytes\n", 5000)),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := plan.Parse("plan.md", data, ""); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkTick(b *testing.B) {
	p := parse(b, "plan.md", string(sections(1000)))
	for b.Loop() {
		if _, err := p.Tick("500"); err != nil {
			b.Fatal(err)
		}
	}
}

func sections(tasks int) []byte {
	data := []byte("# Sums\n\nEach task adds one function.\n")
	for n := 1; n <= tasks; n++ {
		data = fmt.Appendf(data, "\n### Task %d: Add %[1]d\n\nDepends on: none\n\n- [ ] Write a function that adds %[1]d\n", n)
	}
	return data
}
