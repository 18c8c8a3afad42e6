package sprint

import (
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/text"
)

func openStore(t *testing.T, dir string) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), dir, text.Redactor{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func TestOfRacingSprintsOneIsCreated(t *testing.T) {
	dir := t.TempDir()
	if _, err := Add(t.Context(), openStore(t, dir), Draft{Title: "Tax"}); err != nil {
		t.Fatal(err)
	}
	var racers sync.WaitGroup
	var created atomic.Int32
	for range 4 {
		s := openStore(t, dir)
		racers.Go(func() {
			if _, _, err := Create(t.Context(), s, "", nil); err == nil {
				created.Add(1)
			} else if fault.KindOf(err) != fault.Input {
				t.Error(err)
			}
		})
	}
	if racers.Wait(); created.Load() != 1 {
		t.Errorf("%d sprints were created", created.Load())
	}
}

func TestImportAddsAllOrNone(t *testing.T) {
	s := openStore(t, t.TempDir())
	plan := "### Task 1: Small\n- [ ] a\n### Task 2: Huge\n- [ ] b\n" + strings.Repeat("words words\n", maxStory/10)
	if _, err := Import(t.Context(), s, "PLAN.md", []byte(plan), ""); err == nil || !strings.Contains(err.Error(), `"Huge" is too big`) {
		t.Errorf("got %v", err)
	}
	if stories, err := s.Stories(t.Context()); len(stories) != 0 || err != nil {
		t.Errorf("the backlog has %d stories (%v)", len(stories), err)
	}
}

func TestImportKeepsAllOfALongTitle(t *testing.T) {
	title := strings.Repeat("é", maxTitle+1)
	got, err := Import(t.Context(), openStore(t, t.TempDir()), "PLAN.md", []byte("\uFEFF- [ ] "+title+"\r\n"), "")
	if err != nil || !strings.HasSuffix(got.Stories[0].Title, "é…") || got.Stories[0].Description != title {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestProposeTitle(t *testing.T) {
	long := strings.Repeat("税", 50)
	for want, titles := range map[string][]string{
		"":              nil,
		"Tax; Shipping": {"Tax", "Shipping"},
		strings.Repeat("税", 29) + "…, and 2 more": {long, "Tax", "Shipping"},
	} {
		var stories []store.Entry
		for _, title := range titles {
			stories = append(stories, store.Entry{Story: store.Story{Title: title}})
		}
		if got := proposeTitle(stories); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestImportSkipsOnlyWhatTheBacklogHas(t *testing.T) {
	s := openStore(t, t.TempDir())
	const first = "### Task 1: Tax\nAt 20%.\n- [ ] It rounds\n- [ ] It is listed\n- [ ]* It is fast\n### Task 2: Docs\n- [ ] Describe it\n"
	for i, c := range []struct {
		name, plan, added, skipped string
	}{
		{"PLAN.md", first, "Tax Docs", ""},
		{"PLAN.md", strings.Replace(first, "[ ]", "[x]", 1), "", "Tax Docs"},
		{"COPY.md", first, "Docs", "Tax"}, // By now the first Docs is completed.
		{"PLAN.md", "### Task 1: Tax\n- [ ] Books are exempt\n", "Tax", ""},
	} {
		got, err := Import(t.Context(), s, c.name, []byte(c.plan), "")
		var added []string
		for _, story := range got.Stories {
			added = append(added, story.Title)
		}
		if err != nil || strings.Join(added, " ") != c.added || strings.Join(got.Skipped, " ") != c.skipped {
			t.Fatalf("import %d: added %q and skipped %q (%v)", i+1, added, got.Skipped, err)
		}
		if _, err := Edit(t.Context(), s, 2, Draft{Title: "Docs", Criteria: []string{"Describe it"}, Status: "completed"}); err != nil {
			t.Fatal(err)
		}
	}
	tax, err := s.Story(t.Context(), 1)
	want := Draft{Title: "Tax", Description: "At 20%.\n\nOptional, or done already:\n\n- It is fast", Criteria: []string{"It rounds", "It is listed"}}
	if got := DraftOf(tax); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q (%v)", got, err)
	}
}
