package prompt

import (
	"strings"
	"testing"
)

func TestTheBudgetCutsConversationFirstAndTheDesignNever(t *testing.T) {
	p := Prompt{
		Sections: []Section{
			{"Map", strings.Repeat("m", 100), Background},
			{"Design", strings.Repeat("D", 100), Essential},
			{"Failing test", strings.Repeat("F", 100), Important},
			{"Empty", "", Essential},
		},
		Conversation: []string{strings.Repeat("1", 50), strings.Repeat("2", 50)},
	}
	for _, c := range []struct {
		room        int
		whole, note string
	}{
		{400, "DF2m1", ""},
		{360, "DF2m", "[1 earlier exchange (50 bytes) left out"},
		{250, "DF", "[2 earlier exchanges (100 bytes) left out"},
		{10, "D", "100 bytes left out"},
	} {
		got := fit(p, c.room)
		for letter, size := range map[string]int{"D": 100, "F": 100, "m": 100, "1": 50, "2": 50} {
			if whole := strings.Contains(got, strings.Repeat(letter, size)); whole != strings.Contains(c.whole, letter) {
				t.Errorf("with room for %d, %s whole: %t", c.room, letter, whole)
			}
		}
		if !strings.Contains(got, c.note) || strings.Contains(got, "Empty") {
			t.Errorf("with room for %d:\n%s", c.room, got)
		}
	}
}

func TestHeadingsGoBelowTheirSection(t *testing.T) {
	for body, want := range map[string]string{
		"## The task\n### Step":                  "### The task\n#### Step",
		"# Design\n## Scope\n#1 and #hash":       "### Design\n#### Scope\n#1 and #hash",
		"## A\n````sh\n```\n## code\n````\n## B": "### A\n````sh\n```\n## code\n````\n### B",
		"# example.com/cart\nundefined: Total":   "# example.com/cart\nundefined: Total",
	} {
		if got := nest(body); got != want {
			t.Errorf("nest(%q) = %q, want %q", body, got, want)
		}
	}
}

func FuzzNest(f *testing.F) {
	f.Add("# A\n~~~\n## b\n~~~\n## C")
	f.Fuzz(func(t *testing.T, body string) {
		if got := nest(body); strings.ReplaceAll(got, "#", "") != strings.ReplaceAll(body, "#", "") || nest(got) != got {
			t.Errorf("nest(%q) = %q", body, got)
		}
	})
}
