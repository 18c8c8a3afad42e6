package web

import (
	"fmt"
	"html"
	"strings"
	"testing"
)

func painted(file, hunk string) (lines []string) {
	f := parseDiff("diff --git a/" + file + " b/" + file + "\n@@ -1 +1 @@\n" + hunk)[0]
	new(painter).paint(f.Path, f.Lines)
	for _, line := range f.Lines {
		lines = append(lines, string(line.Code()))
	}
	return lines
}

func TestPaint(t *testing.T) {
	for _, c := range []struct{ name, file, hunk, want string }{
		{"colours", "a.go", "+return \"<b>\" // 1", `<span class="k">return</span> <span class="s">&#34;&lt;b&gt;&#34;</span> <span class="c">// 1</span>`},
		{"a comment of several lines", "a.js", " /*\n+if\n */", `<span class="c">/*</span>|<span class="c">if</span>|<span class="c">*/</span>`},
		{"each version by itself", "a.py", "-\x27\x27\x27\n+pass", `<span class="s">&#39;&#39;&#39;</span>|<span class="k">pass</span>`},
		{"a file that goes by its name", "Gemfile", "+end", `<span class="k">end</span>`},
		{"a changed word", "a.unknown", "-total is 20 cents\n+total is 25 cents", "total is <mark>20</mark> cents|total is <mark>25</mark> cents"},
		{"words next to each other", "a.unknown", "-the sum was one two\n+the sum was six ten", "the sum was <mark>one two</mark>|the sum was <mark>six ten</mark>"},
		{"a line in between", "a.unknown", "-sum(a)\n+unrelated\n+sum(é)", "sum(<mark>a</mark>)|unrelated|sum(<mark>é</mark>)"},
		{"lines with nothing in common", "a.unknown", "-one\n+two", "one|two"},
		{"no last line end", "a.unknown", "-sum(a)\n\\ No\n+sum(b)", `sum(<mark>a</mark>)|\ No|sum(<mark>b</mark>)`},
		{"a word within a colour", "a.go", "-\"a long one\"\n+\"a long two\"",
			`<span class="s">&#34;a long </span><mark><span class="s">one</span></mark><span class="s">&#34;</span>|` +
				`<span class="s">&#34;a long </span><mark><span class="s">two</span></mark><span class="s">&#34;</span>`},
	} {
		if got := strings.Join(painted(c.file, c.hunk), "|"); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func FuzzPaint(f *testing.F) {
	f.Add("x := `<a\n` + \"é\"", "x := `<b\n` // \xff")
	var p painter
	f.Fuzz(func(t *testing.T, before, after string) {
		hunk := "@@ -1 +1 @@\n-" + strings.ReplaceAll(before, "\n", "\n-") + "\n+" + strings.ReplaceAll(after, "\n", "\n+")
		lines := parseDiff(hunk)[0].Lines
		p.paint("a.go", lines)
		for _, line := range lines {
			if got := html.UnescapeString(tags.ReplaceAllString(string(line.Code()), "")); got != line.Text {
				t.Errorf("%q is shown as %q", line.Text, got)
			}
		}
	})
}

func TestUnchangedLinesAreFoldedExceptNearAChangeOrAMark(t *testing.T) {
	f := parseDiff("@@ -1 +1 @@\n" + strings.Repeat(" same\n", 10) + "+new\n" + strings.Repeat(" same\n", 8) + "+new\n" + strings.Repeat(" same\n", 20))[0]
	f.Lines[len(f.Lines)-1].Untested = true
	var got []string
	for _, s := range f.Stretches() {
		got = append(got, fmt.Sprint(len(s.Lines), s.Folded))
	}
	if want := "[7 true 7 false 2 false 7 false 13 true 4 false]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
