package text

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	gtext "github.com/yuin/goldmark/text"

	"pear/internal/fault"
)

func TestDecodeObeysTheByteOrderMark(t *testing.T) {
	for _, saved := range []string{"né", "\xef\xbb\xbfné", "\xff\xfen\x00\xe9\x00", "\xfe\xff\x00n\x00\xe9"} {
		if got := Decode([]byte(saved)); got != "né" {
			t.Errorf("Decode(%q) = %q", saved, got)
		}
	}
}

func TestReadFileRefusesWhatIsPastTheLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plan.md")
	if err := os.WriteFile(path, make([]byte, MaxFile+1), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile(path); fault.KindOf(err) != fault.Input || !strings.Contains(err.Error(), "16 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestLineCutsByDisplayWidth(t *testing.T) {
	if got := Line("日本語\nの\x1b[31m題名", 8); got != "日本語 …" {
		t.Errorf("got %q", got)
	}
}

func TestCount(t *testing.T) {
	if got, want := Count(1, "story")+", "+Count(2, "story")+", "+Count(0, "day"), "1 story, 2 stories, 0 days"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestModelTextCannotBreakOutOfMarkdown(t *testing.T) {
	if got, want := Fence("go", "```\nx"), "````go\n```\nx\n````"; got != want {
		t.Errorf("Fence = %q, want %q", got, want)
	}
	if got, want := Table([]string{"A"}, [][]string{{"a|b\n<i>"}}), "| A |\n| --- |\n| a\\|b \\<i\\> |\n"; got != want {
		t.Errorf("Table = %q, want %q", got, want)
	}
}

func FuzzCleanAndClip(f *testing.F) {
	f.Add("a\x1b]0;title\x07b\x1b[2J\u009b31m\r\u202e日本語", 9)
	f.Fuzz(func(t *testing.T, s string, limit int) {
		clean := Clean(s)
		if strings.ContainsAny(clean, "\x1b\r\x07\u009b\u202e") || !utf8.ValidString(Clip(clean, max(limit, 0))) {
			t.Errorf("Clean(%q) = %q", s, clean)
		}
	})
}

// FuzzFence holds that a Markdown parser reads a fence as one block, whatever it holds.
func FuzzFence(f *testing.F) {
	f.Add("```\n# a\n ````\r````")
	f.Fuzz(func(t *testing.T, s string) {
		document := goldmark.DefaultParser().Parse(gtext.NewReader([]byte(Fence("", s) + "\n\nafter")))
		if document.ChildCount() != 2 || document.LastChild().Kind() != ast.KindParagraph {
			t.Errorf("%q reaches outside its fence", s)
		}
	})
}

func TestUnlinked(t *testing.T) {
	for markdown, want := range map[string]string{
		"ask @ann, `cd @app`, fixes `#7`": "ask @~ann, `cd @app`, fixes `#~7`",
		"\\` @ann \\`":                    "\\` @~ann \\`",
		"` @ann":                          "` @~ann",
	} {
		if got := strings.ReplaceAll(Unlinked(markdown), "\u200b", "~"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
