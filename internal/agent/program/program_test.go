package program

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pear/internal/agent"
	"pear/internal/text"
)

func split(stream string) (lines []string) {
	l := Lines{Each: func(line []byte) { lines = append(lines, string(line)) }}
	_, _ = l.Write([]byte(stream))
	l.Flush()
	return lines
}

// FuzzLines repeats a piece into a long string, so that cuts fall all over its escapes.
func FuzzLines(f *testing.F) {
	for _, piece := range []string{"x", `a"\`, "é\x01😀\n"} {
		f.Add(piece)
	}
	f.Fuzz(func(t *testing.T, piece string) {
		long := "start" + strings.Repeat(strings.ToValidUTF8(piece, "?")+".", (stringHead+4*stringTail)/(len(piece)+1)) + "end"
		line, _ := json.Marshal([]string{long, "next"})
		lines := split(string(line) + "\r\n{}")
		var got []string
		if len(lines) != 2 || lines[1] != "{}" || json.Unmarshal([]byte(lines[0]), &got) != nil {
			t.Fatalf("got %d lines, or the first is not JSON", len(lines))
		}
		head, tail, _ := strings.Cut(got[0], "\n[… left out …]\n")
		if !strings.HasPrefix(long, head) || !strings.HasSuffix(long, tail) || !strings.HasSuffix(got[0], "end") || got[1] != "next" {
			t.Errorf("kept %d and %d bytes that are not the string's ends", len(head), len(tail))
		}
	})
}

func TestALineThatStaysTooLongIsDropped(t *testing.T) {
	if lines := split("1\n" + strings.Repeat("7", maxLine+1) + "\n{}"); !slices.Equal(lines, []string{"1", "{}"}) {
		t.Errorf("got %.10q", lines)
	}
}

func BenchmarkLineOf70MB(b *testing.B) {
	chunk := []byte(strings.Repeat("x", 70_000))
	b.ReportAllocs()
	for b.Loop() {
		l := Lines{Each: func([]byte) {}}
		_, _ = l.Write([]byte(`"`))
		for range 1000 {
			_, _ = l.Write(chunk)
		}
	}
}

func TestClassify(t *testing.T) {
	for message, want := range map[string]agent.Failure{
		"You’ve hit your usage limit. Try again later.":  agent.RateLimited,
		"Quota exceeded. Check your plan.":               agent.Unusable,
		"Missing environment variable: `KEY`.":           agent.Unusable,
		"Connection failed: error sending request":       agent.Unreachable,
		"unexpected status 400: a rate limit is invalid": agent.Failed,
		"ran out of room in the model's context window":  agent.Failed,
	} {
		if got := Classify(message, "").Failure; got != want {
			t.Errorf("%q is failure %d, want %d", message, got, want)
		}
	}
}

func TestResetTime(t *testing.T) {
	now := time.Date(2030, 3, 1, 9, 0, 0, 0, time.UTC)
	for message, want := range map[string]time.Time{
		"Try again at 5:04 PM.":                   time.Date(2030, 3, 1, 17, 5, 0, 0, time.UTC),
		"or try again at Mar 2nd, 2030 12:30 AM.": time.Date(2030, 3, 2, 0, 31, 0, 0, time.UTC),
		"Try again later.":                        {},
	} {
		if got := resetOf(message, now); !got.Equal(want) {
			t.Errorf("%q ends at %s, want %s", message, got, want)
		}
	}
}

func FuzzClassify(f *testing.F) {
	f.Add("status: 429; try again at Mar 2nd, 2030 5:04 PM\n\x1b[2J")
	f.Fuzz(func(t *testing.T, message string) {
		got := Classify(message, "Log in.")
		if got.Message == "" || got.Message != text.Clean(got.Message) || got.Failure == agent.Unusable && got.Hint == "" ||
			got.Failure != agent.RateLimited && !got.RetryAt.IsZero() {
			t.Errorf("%q gave %#v", message, got)
		}
	})
}

// FuzzAnchor holds that a shell line gains the project's folder, and nothing else changes.
func FuzzAnchor(f *testing.F) {
	root := f.TempDir()
	if err := os.WriteFile(filepath.Join(root, "a.sh"), nil, 0o600); err != nil {
		f.Fatal(err)
	}
	f.Add(`A='b c' env sh -e "a.sh" --flag`)
	f.Add(`./a.sh | cat`)
	f.Fuzz(func(t *testing.T, line string) {
		got := anchor(line, root)
		if got != line && strings.Replace(got, "'"+root+"'/", "", 1) != line || anchor(got, root) != got {
			t.Errorf("%q became %q", line, got)
		}
	})
}
