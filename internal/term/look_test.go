package term

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"pear/internal/event"
	"pear/internal/text"
)

func golden(t *testing.T, name string, lines []string) {
	t.Helper()
	path := filepath.Join("testdata", name+".golden")
	got := strings.ReplaceAll(strings.Join(lines, "\n"), "\x1b", "␛") + "\n"
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs; UPDATE=1 rewrites it (-want +got):\n%s", path, diff)
	}
}

func transcribe(l look, events ...event.Event) []string {
	t := newTranscript(l)
	var lines []string
	for _, e := range events {
		lines = append(lines, t.add(e)...)
	}
	return append(lines, t.flush()...)
}

func TestTranscript(t *testing.T) {
	for name, l := range map[string]look{"plain": {}, "color": {width: 79, color: true}, "narrow": {width: 39}} {
		lines := transcribe(l, scene()...)
		golden(t, name, lines)
		for _, line := range lines {
			if l.rich() && ansi.StringWidth(line) > l.width {
				t.Errorf("%s: too wide: %q", name, line)
			}
		}
	}
}

func TestStreamedTextLooksLikeTheDocument(t *testing.T) {
	l := look{width: 60, color: true}
	want := indent("  ", l.inset(2).markdown(design))
	for _, size := range []int{1, 2, 13, len(design)} {
		if diff := cmp.Diff(want, transcribe(l, pieces("", design, size)...)); diff != "" {
			t.Errorf("in pieces of %d (-want +got):\n%s", size, diff)
		}
	}
}

// busyModel is a region with a long plan, streaming text, a step and a countdown.
func busyModel(width, height int) *model {
	m := newModel(look{}, Options{Controls: &event.Controls{}, Stop: func() {}})
	m.hasKeys, m.start, m.now = true, time.Unix(0, 0), time.Unix(60, 0)
	m.update(tea.WindowSizeMsg{Width: width, Height: height})
	m.update(shown{Event: event.Event{Kind: event.Progress, Items: tasks(1000, 400)}})
	m.update(shown{Event: event.Event{Kind: event.Step, Role: "implementer", Title: "合計を追加する"}})
	m.update(shown{event.Event{Kind: event.Text}, "I will read\nthe ca"})
	m.update(shown{Event: event.Event{Kind: event.Wait, Lane: "2", Text: "rate limited", Until: time.Unix(200, 0)}})
	m.now = time.Unix(75, 0)
	return m
}

func (m *model) open(gate event.Gate) {
	m.update(&request{gate: gate})
	m.update(settled{m.request})
}

func TestRegion(t *testing.T) {
	var frames []string
	for _, size := range [][2]int{{80, 24}, {32, 12}} {
		m := busyModel(size[0], size[1])
		frames = append(frames, fmt.Sprint("--- ", size), m.View().Content)
		for _, gate := range []event.Gate{approval(""), question()} {
			m.open(gate)
			frames = append(frames, "---", m.View().Content)
		}
	}
	golden(t, "region", frames)
}

func TestRegionFitsAnyTerminal(t *testing.T) {
	for _, width := range []int{3, 10, 40, 200} {
		for height := 1; height < 30; height++ {
			m := busyModel(width, height)
			for _, gate := range []event.Gate{approval(""), question(), approval("")} {
				frame := strings.Split(m.View().Content, "\n")
				tooWide := slices.ContainsFunc(frame, func(line string) bool { return ansi.StringWidth(line) >= width })
				if tooWide || len(frame) > max(height-batch, 1) {
					t.Fatalf("%d×%d: %q", width, height, frame)
				}
				m.open(gate)
			}
		}
	}
}

func TestTable(t *testing.T) {
	header, rows := []string{"RUN", "TITLE", "STATUS"}, [][]string{{"k3f9", "合計を\x1b[2J追加\nする", "done"}, {"a1"}}
	var piped strings.Builder
	Table(&piped, header, rows)
	if want := "RUN   TITLE            STATUS\nk3f9  合計を追加 する  done\na1\n"; piped.String() != want {
		t.Errorf("got\n%swant\n%s", piped.String(), want)
	}
	want := []string{"RUN   TITLE     STATUS", "k3f9  合計を…   done", "a1"}
	if diff := cmp.Diff(want, look{width: 22}.table(header, rows)); diff != "" {
		t.Error(diff)
	}
}

func TestHugeTextIsCutAndSaysSo(t *testing.T) {
	for _, kind := range []event.Kind{event.Diff, event.Markdown, event.Info} {
		lines := transcribe(look{width: 79}, event.Event{Kind: kind, Text: strings.Repeat("+ line\n", 9000)})
		if all := strings.Join(lines, "\n"); len(lines) > mostLines+5 || !strings.Contains(all, "4000 more lines") {
			t.Errorf("%s: %d lines, ending in %q", kind, len(lines), lines[len(lines)-2:])
		}
	}
}

func TestStreamHoldsLittleBackAndLosesNothing(t *testing.T) {
	for _, piece := range []string{"日", "日\n"} {
		s := stream{blocks: true}
		parts := s.add("```go\n")
		for range 100 {
			parts = append(parts, s.add(strings.Repeat(piece, 500))...)
			if held := len(s.line) + len(s.block); held > 3*longestPart {
				t.Fatalf("%d bytes are held back", held)
			}
		}
		parts = append(parts, s.end()...)
		if n := strings.Count(strings.Join(parts, ""), "日"); n != 50_000 || !strings.HasPrefix(parts[len(parts)-1], "```go\n") {
			t.Errorf("%d characters came out, the last in %.20q", n, parts[len(parts)-1])
		}
	}
}

func TestControlSequencesLeaveNoTrace(t *testing.T) {
	for _, l := range []look{{}, {width: 79}} {
		split := transcribe(l, pieces("", "a\x1b[31mb\x1b]0;title\ac", 1)...)
		unended := transcribe(l, event.Event{Kind: event.Diff, Text: "+a\x1b]0;\n+hidden"})
		if diff := cmp.Diff([]string{"  abc", "+a", "+hidden", ""}, append(split, unended...)); diff != "" {
			t.Error(diff)
		}
	}
}

// FuzzDraw holds that whatever is in an event, only Pear's own colours reach the terminal.
func FuzzDraw(f *testing.F) {
	for _, seed := range []string{design, patch, "\x1b[2J\x1b]52;c;eA==\a\r\b\u009b1m\u202e\xff", "&#27;[5m &#x1b;c &#155;2J [a](&#27;c) `&#27;`",
		"```py\n'''\\", "|a|\n|-|\n|日|", "||\n|-|", strings.Repeat("> - ", 40), "<!--\nx\n-->"} {
		f.Add(seed, uint8(30))
	}
	ours := regexp.MustCompile(`\x1b\[(([1-49]|3[1-6]);?)*m`)
	f.Fuzz(func(t *testing.T, s string, width uint8) {
		events := pieces(s[:min(len(s), 9)], s, 5)
		for _, e := range scene() {
			if e.Kind != event.Text {
				events = append(events, event.Event{Kind: e.Kind, Title: s, Text: s, Role: s, Items: []event.Item{{Title: s, Status: event.Status(s), Depth: -1}},
					Ruling: &event.Ruling{Verdict: s, Findings: []string{s}, Turned: []string{s}}})
			}
		}
		gate := event.Gate{Question: s, Choices: []event.Choice{{Name: s, Help: s, Asks: s, Suggestions: []string{s}}, {Name: s}}}
		m := busyModel(int(width), 24)
		m.open(gate)
		lines := slices.Concat(transcribe(look{}, events...), transcribe(look{usable(int(width)), true}, events...), m.menu(gate), []string{m.View().Content})
		for _, line := range lines {
			if bare := ours.ReplaceAllString(line, ""); bare != text.Clean(bare) || !utf8.ValidString(line) {
				t.Fatalf("unsafe line %q", line)
			}
		}
	})
}

func BenchmarkHugeText(b *testing.B) {
	for name, e := range map[string]event.Event{
		"diff":     {Kind: event.Diff, Text: strings.Repeat(patch, 200_000)},
		"document": {Kind: event.Markdown, Text: strings.Repeat(design+"\n\n", 20_000)},
		"brackets": {Kind: event.Markdown, Text: strings.Repeat("[a](", 50_000)},
		"line":     {Kind: event.Text, Text: strings.Repeat("word ", 1_000_000)},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				transcribe(look{width: 79, color: true}, e)
			}
		})
	}
}
