package web

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pear/internal/event"
	"pear/internal/text"
)

func TestMarkdown(t *testing.T) {
	const link = `<a rel="noreferrer" target="_blank" href=`
	m := newMarkdown()
	for source, want := range map[string]string{
		"**bold** and `List<T>`":              "<strong>bold</strong> and <code>List&lt;T&gt;</code>",
		"<script>alert(1)</script>":           "&lt;script&gt;alert(1)&lt;/script&gt;",
		"Returns Option<User>":                "Returns Option&lt;User&gt;",
		"[go](javascript:alert(1))":           "go",
		"[go](JaVaScRiPt&colon;alert(1))":     "go",
		"<javascript:alert(1)>":               "&lt;javascript:alert(1)&gt;",
		"[go](//example.com) [on](/runs)":     "go on",
		"![cat](data:image/png;base64,AA)":    "cat",
		"![cat](https://example.com/cat.png)": link + `"https://example.com/cat.png">cat</a>`,
		`[go](https://example.com/?a="b")`:    link + `"https://example.com/?a=%22b%22">go</a>`,
		"red\x1b[31m\u202e":                   "red",
	} {
		if got := string(m.render(source)); got != "<p>"+want+"</p>\n" {
			t.Errorf("%q gave %q, want %q", source, got, want)
		}
	}
}

func FuzzMarkdown(f *testing.F) {
	f.Add("# A\n\n| a | b |\n|:-|-:|\n| [x](http://h/\"y) | <b> |\n\n- [x] ~~z~~\n\n3. ![i](http://h)\n```\" onload=\nx\n```")
	harmless := regexp.MustCompile(`</?(p|h[1-6]|hr|br|em|strong|del|pre|code|blockquote|ul|ol|li|table|thead|tbody|tr|th|td|input|a)` +
		`( (class|align|start|type|checked|disabled|rel|target)="[^"<>]*"| href="https?://[^"<>]*")*>`)
	m := newMarkdown()
	f.Fuzz(func(t *testing.T, source string) {
		if html := string(m.render(source)); strings.Contains(harmless.ReplaceAllString(html, ""), "<") {
			t.Errorf("%q gave %q", source, html)
		}
	})
}

const sampleDiff = `diff --git a/my notes.md b/my notes.md
index 1111111..2222222 100644
--- a/my notes.md	
+++ b/my notes.md	
@@ -7,2 +9,2 @@ Title
 kept
--- a rule
+++ a plus
\ No newline at end of file
diff --git a/old.go b/b/new.go
rename from old.go
rename to b/new.go
diff --git a/gone b/gone
deleted file mode 100644
--- a/gone
+++ /dev/null
@@ -1 +0,0 @@
-bye
`

func TestParseDiff(t *testing.T) {
	note := func(words string) diffLine { return diffLine{Kind: gitsNote, Text: words} }
	line := func(kind string, old, now int, code string) diffLine {
		return diffLine{Kind: kind, Old: old, New: now, Text: code}
	}
	want := []*fileDiff{
		{Path: "my notes.md", Added: 1, Removed: 1, Lines: []diffLine{
			note("@@ -7,2 +9,2 @@ Title"), line(unchanged, 7, 9, "kept"), line(removed, 8, 0, "-- a rule"), line(added, 0, 10, "++ a plus"), note(`\ No newline at end of file`),
		}},
		{Path: "b/new.go", OldPath: "old.go", Status: "renamed"},
		{Path: "gone", Status: "deleted", Removed: 1, Lines: []diffLine{line(removed, 1, 0, "bye")}},
	}
	if diff := cmp.Diff(want, parseDiff(sampleDiff), cmp.AllowUnexported(fileDiff{}, diffLine{})); diff != "" {
		t.Error(diff)
	}
}

func FuzzParseDiff(f *testing.F) {
	f.Add(sampleDiff)
	f.Fuzz(func(t *testing.T, unified string) {
		for _, file := range parseDiff(unified) {
			if file.Added+file.Removed > len(file.Lines) && !strings.Contains(text.Clean(unified), "is left out") {
				t.Errorf("%+v counts lines that it does not have", file)
			}
		}
	})
}

func TestTranscriptKeepsLanesApartAndDropsReplays(t *testing.T) {
	var log transcript
	for _, e := range []event.Event{
		{Kind: event.Markdown, Text: "plan"},
		{Kind: event.Step, Lane: "a"}, {Kind: event.Step, Lane: "b"},
		{Kind: event.Text, Lane: "a", Text: "one "}, {Kind: event.Text, Lane: "b", Text: "two"}, {Kind: event.Text, Lane: "a", Text: "three"},
		{Kind: event.Step, Text: "opus"},
		{Kind: event.Markdown, Text: "plan"}, {Kind: event.Info, Text: "resumed"}, {Kind: event.Markdown, Text: "plan"},
	} {
		log.add(e)
	}
	words := func(entries []entry) (all []string) {
		for _, e := range entries {
			all = append(all, e.Model+e.Text)
		}
		return all
	}
	if diff := cmp.Diff([]string{"plan", "one three", "two", "opus", "resumed", "plan"}, words(log.entries)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"opus", "resumed", "plan"}, words(latest(log.entries, time.Time{}))); diff != "" {
		t.Error(diff)
	}
}

func TestAGateShowsWhatIsNewSinceAReplay(t *testing.T) {
	verdict := func(word string) event.Event {
		return event.Event{Kind: event.Verdict, Ruling: &event.Ruling{Verdict: word}}
	}
	var log transcript
	for _, e := range []event.Event{
		{Kind: event.Markdown, Text: "first"}, verdict("rejected"),
		{Kind: event.Markdown, Text: "first"}, verdict("rejected"), verdict("verified"), {Kind: event.Markdown, Text: "second"},
	} {
		log.add(e)
	}
	if got := news(log.entries); len(got) != 2 || got[0].Ruling.Verdict != "verified" || got[1].Text != "second" {
		t.Errorf("the gate shows %+v", got)
	}
}

func TestChartStacksBarsUnderARoundTop(t *testing.T) {
	kinds := []series{{"Passed", "good"}, {"Failed", "bad"}, {"Skipped", "plain"}}
	c := newChart("Tests", kinds, []column{{"1", "Step 1", []float64{20, 10, 0}}, {"2", "Step 2", []float64{35, 0, 0}}}, text.Number)
	got := fmt.Sprint(c.Ticks, c.Legend, c.Bars[0].Parts)
	if want := "[{0.00% 40} {50.00% 20} {100.00% 0}] [{Passed good} {Failed bad}] [{50.00% 50.00% good} {25.00% 25.00% bad}]"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	if newChart("Tests", kinds, []column{{"1", "Step 1", []float64{0, 0, 0}}}, text.Number) != nil {
		t.Error("a chart was drawn of nothing")
	}
}
