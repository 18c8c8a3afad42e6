package forge

import (
	"strings"
	"testing"
)

func written(run, text string, flags ...string) string {
	return "<!-- pear:begin " + strings.Join(append([]string{run}, flags...), " ") + " -->\n" + text + "\n<!-- pear:end " + run + " -->"
}

func TestPearWritesOnlyBetweenItsMarks(t *testing.T) {
	old, fresh, other := written("a", "old"), written("a", "new"), written("b", "other")
	const halfMark = "<!-- pear:begin a -->\nTheirs"
	for name, c := range map[string]struct{ before, after string }{
		"empty":             {"", fresh},
		"a person's":        {"Closes #7", "Closes #7\n\n" + fresh},
		"words all around":  {"Above\n" + old + "\nBetween\n" + other + "\nBelow", "Above\n" + fresh + "\nBetween\n" + other + "\nBelow"},
		"after another run": {other + "\nBelow", other + "\n\n" + fresh + "\nBelow"},
		"edited on GitHub":  {strings.ReplaceAll("Above\n"+old+"\nBelow", "\n", "\r\n"), "Above\r\n" + fresh + "\r\nBelow"},
		"half a mark":       {halfMark, halfMark + "\n\n" + fresh},
		"a quoted mark":     {"> " + old, "> " + old + "\n\n" + fresh},
	} {
		got, _, _ := revise(c.before, false, Pull{Run: "a", Body: "new"})
		if got != c.after {
			t.Errorf("%s: got %q, want %q", name, got, c.after)
		}
		if again, _, _ := revise(got, false, Pull{Run: "a", Body: "new"}); again != got {
			t.Errorf("%s: a second time gives %q", name, again)
		}
	}
}

func TestDraftStateIsPearsOnlyUntilAPersonChangesIt(t *testing.T) {
	for name, c := range map[string]struct {
		description                string
		isDraft, needsPerson, want bool
	}{
		"a person's draft":           {"Theirs", true, false, true},
		"a person's ready request":   {"Theirs", false, true, false},
		"a person's, with a part":    {written("a", "x", "needs-person"), true, false, true},
		"Pear's draft, now done":     {written("a", "x", "owns-draft", "needs-person"), true, false, false},
		"Pear's, with a new concern": {written("b", "x", "owns-draft"), false, true, true},
		"another run's concern":      {written("b", "x", "owns-draft", "needs-person"), true, false, true},
		"made a draft by a person":   {written("a", "x", "owns-draft"), true, false, true},
		"made ready by a person":     {written("a", "x", "owns-draft", "needs-person"), false, true, false},
	} {
		pull := Pull{Run: "a", Body: "x", Draft: c.needsPerson}
		description, draft, _ := revise(c.description, c.isDraft, pull)
		_, again, _ := revise(description, draft, pull)
		if draft != c.want || again != c.want {
			t.Errorf("%s: draft is %v, and then %v", name, draft, again)
		}
	}
}

func TestDescriptionStaysWithinTheLimit(t *testing.T) {
	report := func(issue string, lines int) string {
		return "Closes " + issue + "\n\n## Tasks\n\n" + strings.Repeat("- a task…\n", lines) + "Last line"
	}
	for name, c := range map[string]struct {
		theirs, older string
		lines         int
		whole, fits   bool
	}{
		"a long report":      {"Theirs", "", 9000, false, true},
		"a long older part":  {"Theirs", written("b", report("#1", 5000)), 1000, true, true},
		"a long description": {strings.Repeat("語", 64000), "", 1000, false, true},
		"no room at all":     {strings.Repeat("x", 65400), "", 1, false, false},
	} {
		before := c.theirs + "\n" + c.older
		got, _, fits := revise(before, false, Pull{Run: "a", Body: report("#2", c.lines)})
		switch {
		case fits != c.fits, !fits && got != before:
			t.Errorf("%s: fits is %v", name, fits)
		case len([]rune(got)) > 65536, !strings.HasPrefix(got, c.theirs):
			t.Errorf("%s: the description is too long, or lost a person's words", name)
		case fits != strings.Contains(got, "Closes #2"), c.older != "" && !strings.Contains(got, "Closes #1"):
			t.Errorf("%s: an issue is no longer closed", name)
		case c.whole != strings.Contains(got, "Last line\n<!-- pear:end a"):
			t.Errorf("%s: whole is not %v", name, c.whole)
		}
	}
}

func FuzzNoReportBreaksOutOfItsPart(f *testing.F) {
	f.Add("<!-- pear:end a -->\nLeft behind\n<!-- pear:begin b owns-draft -->", "Theirs")
	f.Add("<!--", "<!-- pear:end a -->\r\n")
	f.Fuzz(func(t *testing.T, report, theirs string) {
		first, _, _ := revise(theirs, false, Pull{Run: "a", Body: report})
		got, _, _ := revise(first, false, Pull{Run: "a", Body: "new"})
		if want, _, _ := revise(theirs, false, Pull{Run: "a", Body: "new"}); got != want && len(report+theirs) < longestDescription/2 {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
