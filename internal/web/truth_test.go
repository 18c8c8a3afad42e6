package web

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"pear/internal/agent"
	"pear/internal/eval"
	"pear/internal/event"
	"pear/internal/store"
)

// lacks demands that a page has none of some words.
func (s site) lacks(body string, words ...string) {
	s.t.Helper()
	for _, word := range words {
		if strings.Contains(body, word) {
			s.t.Errorf("the page has %q:\n%s", word, body)
		}
	}
}

// stopped stores a run with a state, and waits for the store's clock to pass its time.
func (s site) stopped(run store.Run, state string) {
	run.Root = s.ws.Root
	check(s.store.Create(s.t.Context(), run, store.Checkpoint{State: state, Engine: "{}"}))
	check(s.store.Update(s.t.Context(), run))
	time.Sleep(2 * time.Millisecond)
}

func (s site) logs(events ...event.Event) {
	log := must(s.store.Log("k3f9"))
	defer log.Close()
	for _, e := range events {
		e.Time = time.Now()
		log.Show(e)
	}
}

func TestAStoryIsSavedOnlyOverTheWordsThatWereShown(t *testing.T) {
	s := newSite(t)
	var criteria strings.Builder
	for n := range 100 {
		fmt.Fprintf(&criteria, "Criterion %d\r\n", n)
	}
	form := url.Values{"title": {"Tax"}, "criteria": {criteria.String()}}
	s.expect(s.request(s.link("stories"), form), http.StatusOK, "100 criteria")
	shown := must(s.store.Story(t.Context(), 1)).Words().Version()
	s.expect(s.request(s.link("stories", 1), nil), http.StatusOK, shown)
	form.Set("version", shown)
	form.Set("title", "Sales tax")
	s.expect(s.request(s.link("stories", 1), form), http.StatusOK, "Sales tax")
	form.Set("title", "VAT")
	s.expect(s.request(s.link("stories", 1), form), http.StatusBadRequest, "has changed since")
	form.Del("version")
	s.expect(s.request(s.link("stories", 1), form), http.StatusOK, "VAT")
}

func TestAnEditorDamagesNoBytes(t *testing.T) {
	s := newSite(t)
	file := s.ws.Abs("PLAN.md")
	link := s.stoppedAt(event.Gate{Question: "Approve?", File: file, Choices: []event.Choice{{Name: "edit", Edit: true}}})
	save := func(old string, status int) string {
		check(os.WriteFile(file, []byte(old), 0o600))
		if offered := strings.Contains(s.expect(s.request(s.link(), nil), http.StatusOK), `name="contents"`); offered != (status == http.StatusOK) {
			t.Errorf("for %q, the editor is offered: %v", old, offered)
		}
		s.expect(s.request(link, url.Values{"choice": {"edit"}, "version": {event.FileVersion([]byte(old))}, "contents": {"new\r\n"}}), status)
		return string(must(os.ReadFile(file)))
	}
	for _, old := range []string{"caf\xe9\n", "\xff\xfea\x00", "a\r\nb\n", "a\rb", "a\x00"} {
		if got := save(old, http.StatusBadRequest); got != old {
			t.Errorf("%q became %q", old, got)
		}
	}
	if got := save("\uFEFFold\n", http.StatusOK); got != "\uFEFFnew\n" {
		t.Errorf("the file is %q", got)
	}
}

func TestAGateIsApprovedOnlyForTheTextThatWasShown(t *testing.T) {
	s := newSite(t)
	file, asked := s.ws.Abs("PLAN.md"), event.FileVersion([]byte("Old words"))
	link := s.stoppedAt(event.Gate{Question: "Approve?", File: file, Version: asked, Choices: []event.Choice{{Name: "approve"}}})
	s.logs(event.Event{Kind: event.Markdown, Text: "Old words"})
	check(os.WriteFile(file, []byte("New words"), 0o600))
	s.expect(s.request(link, url.Values{"choice": {"approve"}, "version": {asked}}), http.StatusBadRequest, "has changed since")
	s.lacks(s.expect(s.request(s.link(), nil), http.StatusOK, "New words", event.FileVersion([]byte("New words"))), "Old words")
}

func TestAGateSaysWhyItIsBackEvenTheSecondTime(t *testing.T) {
	s := newSite(t)
	s.stoppedAt(event.Gate{Question: "Approve?", Choices: []event.Choice{{Name: "approve"}}})
	refusal := event.Event{Kind: event.Warning, Text: "the tolerance is abc"}
	s.logs(event.Event{Kind: event.Markdown, Text: "first"}, refusal, event.Event{Kind: event.Markdown, Text: "second"}, refusal)
	s.expect(s.request(s.link(), nil), http.StatusOK, `aria-label="Warnings"><p>the tolerance is abc`)
}

// blockedSprint makes an approved sprint whose run has stopped, with its one story blocked by assertion 1.1.
func (s site) blockedSprint(run store.Run) {
	ctx := s.t.Context()
	s.expect(s.request(s.link("stories"), url.Values{"title": {"Tax"}}), http.StatusOK)
	s.expect(s.request(s.link("sprints"), url.Values{}), http.StatusOK)
	entry := must(s.store.ActiveSprint(ctx)).Stories[0]
	entry.Spec, entry.Assertions = "Add it.", []store.Assertion{{ID: "1.1", Type: "file_exists", Target: "never.txt", Message: "A wrong promise"}}
	check(s.store.SavePlan(ctx, store.Sprint{ID: 1, Plan: &store.Plan{}, Conversation: []store.Turn{}}))
	check(s.store.SaveSpec(ctx, 1, entry))
	check(s.store.ApproveStory(ctx, 1, 1))
	check(s.store.SaveResults(ctx, 1, entry))
	run.ID, run.Workflow, run.Subject = "k3f9", store.SprintWorkflow, "1"
	s.stopped(run, `{"loop": {"begun": {"1": {"block": {"reason": "1.1 does not hold"}}}}}`)
}

func TestABlockedStorySaysWhyAndItsAssertionCanBeDropped(t *testing.T) {
	s := newSite(t)
	s.blockedSprint(store.Run{Status: store.Failed, Error: "1 story not done", Hint: "Guide it."})
	for _, path := range [][]any{{}, {"stories", 1}, {"sprints", 1}} {
		s.expect(s.request(s.link(path...), nil), http.StatusOK, ">Blocked<", "1.1 does not hold", s.link("runs", "k3f9")+`">See the attempts`)
	}
	s.expect(s.request(s.link("runs", "k3f9"), nil), http.StatusOK, "1 story not done", "Guide it.")
	s.expect(s.request(s.link("stories", 1, "drop"), url.Values{"assertion": {"9.9"}}), http.StatusBadRequest, "has no assertion")
	s.lacks(s.expect(s.request(s.link("stories", 1, "drop"), url.Values{"assertion": {"1.1"}}), http.StatusOK, "Run all stories"), "1 story not done")
	s.lacks(s.expect(s.request(s.link("stories", 1), nil), http.StatusOK), "A wrong promise")
}

func TestAGateLeavesWithItsStory(t *testing.T) {
	for next, change := range map[string]struct {
		path []any
		form url.Values
	}{
		"Close the sprint":    {[]any{"stories", 1, "complete"}, url.Values{}},
		"Specify and approve": {[]any{"stories", 1}, url.Values{"title": {"VAT"}}},
	} {
		t.Run(next, func(t *testing.T) {
			s := newSite(t)
			s.blockedSprint(store.Run{Status: store.Waiting})
			gate := must(s.store.OpenGate(t.Context(), "k3f9", event.Gate{Question: "What now?", Choices: []event.Choice{{Name: "skip"}}}))
			s.lacks(s.expect(s.request(s.link(), nil), http.StatusOK, "What now?"), next)
			s.lacks(s.expect(s.request(s.link(change.path...), change.form), http.StatusOK, next), "What now?", ">Blocked<")
			s.expect(s.request(s.link("runs", "k3f9", "gates", gate.ID), url.Values{"choice": {"skip"}}), http.StatusBadRequest, "stories have changed")
		})
	}
}

func TestASpiralShowsTheAnswerThatStands(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	answer := func(pass int, rest string) store.Checkpoint {
		return store.Checkpoint{Engine: "{}", State: fmt.Sprintf(`{"answer": {"pass": %d, "quantities": [{"name": "left", "value": 0.3%[1]d, "unit": "kg"}]%s}}`, pass, rest)}
	}
	s.stopped(store.Run{ID: "k3f9", Workflow: "spiral", Status: store.Done}, "{}")
	check(s.store.Save(ctx, "k3f9", answer(2, ""), "pass-2"))
	check(s.store.AddStep(ctx, "k3f9", store.Step{N: 1, Task: "Pass 3", Started: time.Now(), Ruling: &event.Ruling{Verdict: "verified"}}))
	check(s.store.Save(ctx, "k3f9", answer(3, `, "converged": true, "report": "report.md"`), ""))
	s.expect(s.request(s.link("runs", "k3f9"), nil), http.StatusOK, "0.33 kg", ">Converged<", "Accepted, and", ">Verified<")

	check(s.store.Undo(ctx, store.Undo{Run: store.Run{ID: "k3f9", Status: store.Done}, Checkpoint: answer(2, ""), Savepoint: "pass-2"}))
	s.lacks(s.expect(s.request(s.link("runs", "k3f9"), nil), http.StatusOK, "0.32 kg", ">Not converged<", "Not accepted", ">Undone<"), "erified")
}

func TestASpiralsAnswerIsHeldAgainstTheScopeAsItIsNow(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	const state = `{"brief": "spiral/brief.md", "passes": [{"number": 1, "values": {"load": 1200000}}, {"number": 2, "values": {"load": 1234567.8}}],
		"answer": {"pass": 2, "converged": false}}`
	s.stopped(store.Run{ID: "k3f9", Workflow: "spiral", Status: store.Waiting}, "{}")
	for tolerance, standing := range map[string]string{"5%": ">Converged<", "1%": ">Not converged<"} {
		scope := "# Load\n## Acceptance criteria\n| ID | Criterion |\n|-|-|\n| C1 | It holds |\n" +
			"## Quantities\n| Name | Unit | Tolerance |\n|-|-|-|\n| load | N | " + tolerance + " |\n"
		tree := must(s.ws.WithFiles(ctx, must(s.ws.Snapshot(ctx)), map[string][]byte{"spiral/scope.md": []byte(scope)}))
		check(s.store.Save(ctx, "k3f9", store.Checkpoint{State: state, Engine: fmt.Sprintf(`{"seen": %q}`, tree)}, ""))
		s.expect(s.request(s.link("runs", "k3f9"), nil), http.StatusOK, "1234568 N", standing)
	}
}

func TestAStepShowsEveryFileAndWhatWasPutBack(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	tree := func(files map[string][]byte) string {
		return string(must(s.ws.WithFiles(ctx, must(s.ws.Snapshot(ctx)), files)))
	}
	long := []byte(strings.Repeat(strings.Repeat("x", 999)+"\n", 600))
	s.stopped(store.Run{ID: "k3f9", Status: store.Done}, "{}")
	before := tree(nil)
	check(s.store.AddStep(ctx, "k3f9", store.Step{N: 1, Before: before, After: tree(map[string][]byte{"a": long, "b": []byte("between\n"), "c": long})}))
	check(s.store.AddStep(ctx, "k3f9", store.Step{N: 2, Before: before, After: before, Dropped: tree(map[string][]byte{"test_domain.py": []byte("eased\n")})}))
	s.expect(s.request(s.link("runs", "k3f9", "steps", 1), nil), http.StatusOK, "between", `<code>a</code><span class="ink good">+600`, `<code>c</code><span class="ink good">+600`)
	s.lacks(s.expect(s.request(s.link("runs", "k3f9", "steps", 2), nil), http.StatusOK, "put them back", "test_domain.py", "eased"), "changed no files")
}

func TestBatchesAreToldApartAndGiveTheirCounts(t *testing.T) {
	s := newSite(t)
	for id, cost := range map[string]float64{"aaaa": 0.002, "bbbb": 0.009} {
		batch := eval.Batch{Header: eval.Header{ID: id, Label: "nightly", Trials: 30, Evals: map[string]string{"fizzbuzz": ""}}, Status: store.Interrupted}
		for n := 1; n <= 2; n++ {
			batch.Results = append(batch.Results, eval.Result{Name: "fizzbuzz", Trial: n, Outcome: eval.Passed, Passed: true, Usage: agent.Usage{CostUSD: cost}})
		}
		check(batch.Save(t.Context(), s.store))
	}
	for _, link := range []string{s.link("evals"), s.link("evals", "compare") + "&a=aaaa&b=bbbb"} {
		s.expect(s.request(link, nil), http.StatusOK, "nightly (aaaa)", "nightly (bbbb)", "$0.0020", "$0.0090", "2/2 passed; 34% to 100%", "2 of 30 trials")
	}
}

func TestACostThatIsPartlyUnknownSaysSo(t *testing.T) {
	s := newSite(t)
	check(eval.Batch{Header: eval.Header{ID: "aaaa", Trials: 1, Evals: map[string]string{"fizzbuzz": ""}}, Status: store.Done, Results: []eval.Result{
		{Name: "fizzbuzz", Trial: 1, Outcome: eval.Passed, Passed: true, Usage: agent.Usage{Input: 500, Unpriced: 100, CostUSD: 0.25}},
	}}.Save(t.Context(), s.store))
	s.expect(s.request(s.link("evals"), nil), http.StatusOK, "$0.25 &#43; unknown")
}

func TestEachPlanGetsAFileOfItsOwn(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"PLAN.md", "PLAN-2.md"} {
		check(os.WriteFile(s.ws.Abs(name), nil, 0o600))
	}
	s.expect(s.request(s.link("runs"), url.Values{"command": {"plan"}, "text": {"Tax"}}), http.StatusBadRequest, "there is no agent")
	if got := s.arguments(); got != "plan\n--output\nPLAN-3.md\n--json\n--\nTax\n" {
		t.Errorf("pear was started with %q", got)
	}
}

func TestAGateShowsTheChangesToTestsThatWaitAsNotApproved(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	expecting := func(total, count string) string {
		source := "test('total', () => expect(total()).toBe(" + total + "))\ntest('count', () => expect(count()).toBe(" + count + "))\n"
		return string(must(s.ws.WithFiles(ctx, must(s.ws.Snapshot(ctx)), map[string][]byte{"cart.test.js": []byte(source)})))
	}
	base := expecting("20", "2")
	gate := event.Gate{Question: "Approve?", Task: "Ship", Choices: []event.Choice{{Name: event.Unlock}, {Name: event.UnlockOne, Asks: "Which"}, {Name: event.Refuse}}}
	var changes []event.TestChange
	for _, test := range []string{"total", "count"} {
		gate.Unlocks = append(gate.Unlocks, "cart.test.js::"+test)
		changes = append(changes, event.TestChange{Path: "cart.test.js", Test: test, Kind: "changed", Unlock: "cart.test.js::" + test, Base: base})
	}
	gate.Unlocks = append(gate.Unlocks, "other.test.js::tax") // No step has it.
	s.stoppedAt(gate)
	for n, step := range []struct{ verdict, after string }{{"red", expecting("25", "3")}, {"rejected", expecting("999", "3")}} {
		check(s.store.AddStep(ctx, "k3f9", store.Step{N: n + 1, Task: "Ship", Before: base, After: step.after}))
		check(s.store.Rule(ctx, "k3f9", n+1, step.after, event.Ruling{Verdict: step.verdict, Changes: changes}))
	}
	page := s.expect(s.request(s.link("runs", "k3f9"), nil), http.StatusOK, `value="refuse">Refuse all 3`, `value="unlock">Approve all 3`)
	s.reads(page, "toBe(25)", "toBe(3)", "1 changed test is left out here", "other.test.js::tax")
	s.lacks(page, ">999<", "approved by a person")
}
