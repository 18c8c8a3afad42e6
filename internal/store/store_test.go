package store

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pear/internal/event"
	"pear/internal/text"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withRun returns an open store that holds one run, "abcd".
func withRun(t *testing.T) *Store {
	t.Helper()
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), "a folder?#%"), text.Redactor{})
	must(t, err)
	must(t, s.Create(t.Context(), Run{ID: "abcd", Root: "/tree"}, Checkpoint{State: "{}", Engine: "{}"}))
	return s
}

func TestDamageIsMendedFromTheBackup(t *testing.T) {
	for name, damage := range map[string]func(whole []byte) []byte{
		"overwritten": func([]byte) []byte { return bytes.Repeat([]byte("junk"), 50_000) },
		"emptied":     func([]byte) []byte { return nil },
		"cut short":   func(whole []byte) []byte { return whole[:len(whole)*3/4] },
		"torn":        func(whole []byte) []byte { copy(whole[4096:], bytes.Repeat([]byte{0xff}, 5*4096)); return whole },
	} {
		t.Run(name, func(t *testing.T) {
			s := withRun(t)
			must(t, s.Close())
			whole, err := os.ReadFile(s.path())
			must(t, err)
			must(t, os.WriteFile(s.path(), damage(whole), 0o600))
			s, err = Open(t.Context(), s.dir, text.Redactor{})
			must(t, err)
			defer s.Close()
			if _, err := s.Run(t.Context(), "abcd"); err != nil || !strings.Contains(s.Recovered, "restored") {
				t.Errorf("got %v after %q", err, s.Recovered)
			}
		})
	}
}

func TestANewerStoreIsRefusedAndLeftAlone(t *testing.T) {
	s := withRun(t)
	_, err := s.db.Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)")
	must(t, err)
	must(t, s.Close())
	before, _ := os.ReadFile(s.path())
	if _, err := Open(t.Context(), s.dir, text.Redactor{}); err == nil || !strings.Contains(err.Error(), "newer Pear") {
		t.Errorf("got %v", err)
	}
	if after, _ := os.ReadFile(s.path()); !bytes.Equal(before, after) {
		t.Error("the database was changed")
	}
}

func TestAFullDiskKeepsTheLastCheckpoint(t *testing.T) {
	s := withRun(t)
	defer s.Close()
	_, err := s.db.Exec("PRAGMA max_page_count = 1") // SQLite raises it to the present size.
	must(t, err)
	if err := s.Save(t.Context(), "abcd", Checkpoint{State: strings.Repeat("x", 1<<20)}, ""); err == nil || !strings.Contains(err.Error(), "full") {
		t.Errorf("got %v", err)
	}
	if kept, err := s.Checkpoint(t.Context(), "abcd", ""); kept.State != "{}" {
		t.Errorf("got %.20q, %v", kept.State, err)
	}
}

func TestTheFirstAnswerStands(t *testing.T) {
	s := withRun(t)
	defer s.Close()
	gate, err := s.OpenGate(t.Context(), "abcd", event.Gate{Choices: []event.Choice{{Name: "approve"}, {Name: "quit"}}})
	must(t, err)
	must(t, s.Answer(t.Context(), gate, event.Answer{Choice: "approve"}, "the board"))
	if s.Answer(t.Context(), gate, event.Answer{Choice: "quit"}, "the terminal") == nil {
		t.Error("a second answer was taken")
	}
	if asked, _ := s.PhaseGates(t.Context(), "abcd"); asked[0].Answer.Choice != "approve" {
		t.Errorf("got %+v", asked)
	}
}

func TestPlanningIsCountedApart(t *testing.T) {
	s := withRun(t)
	defer s.Close()
	for n, role := range []string{Planner, "implementer", "implementer"} {
		must(t, s.AddStep(t.Context(), "abcd", Step{N: n + 1, Role: role, Started: time.Now(), Usage: event.Usage{Input: 10, CostUSD: 0.5}}))
	}
	want := Totals{Iterations: 3, LastStep: 3, Usage: event.Usage{Input: 30, CostUSD: 1.5}, Planning: event.Usage{Input: 10, CostUSD: 0.5}}
	if got, err := s.Totals(t.Context(), "abcd"); got != want {
		t.Errorf("got %+v, %v", got, err)
	}
}
