package web

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pear/internal/event"
	"pear/internal/plan"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/testrun"
)

var tags = regexp.MustCompile(`<[^>]*>`)

// reads demands that a page has some words as a person sees it, and in that order.
func (s site) reads(page string, words ...string) {
	s.t.Helper()
	seen := html.UnescapeString(tags.ReplaceAllString(page, ""))
	rest := seen
	for _, word := range words {
		var found bool
		if _, rest, found = strings.Cut(rest, word); !found {
			s.t.Fatalf("the page lacks %q, or has it too early:\n%s", word, seen)
		}
	}
}

func (s site) get(path ...any) string {
	s.t.Helper()
	return s.expect(s.request(s.link(path...), nil), http.StatusOK)
}

// commit writes some files and commits them. It returns the commit.
func (s site) commit(message string, files map[string]string) string {
	ctx := s.t.Context()
	for name, contents := range files {
		check(os.MkdirAll(filepath.Dir(s.ws.Abs(name)), 0o755))
		check(os.WriteFile(s.ws.Abs(name), []byte(contents), 0o644))
	}
	must(s.ws.Git(ctx, "add", "--all"))
	must(s.ws.Git(ctx, "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false", "commit", "--allow-empty", "--message", message))
	return must(s.ws.Head(ctx)).Commit
}

const byTheRun = "\n\nPear-Run: k3f9"

// finished stores a run that went from a commit to the present one.
func (s site) finished(start string, outcome report.Outcome) {
	head := must(s.ws.Head(s.t.Context()))
	state := must(json.Marshal(map[string]any{"branch": head.Branch, "start": start, "head": head.Commit, "base": head.Tree, "seen": head.Tree, "outcome": outcome}))
	run := store.Run{ID: "k3f9", Workflow: "do", Title: "Tax", Root: s.ws.Root, Status: store.Done}
	check(s.store.Create(s.t.Context(), run, store.Checkpoint{State: "{}", Engine: string(state)}))
	check(s.store.Update(s.t.Context(), run))
}

func numbered(count int) string {
	var lines strings.Builder
	for n := 1; n <= count; n++ {
		fmt.Fprintf(&lines, "line %d\n", n)
	}
	return lines.String()
}

// taxRun stores a run that changes line 2 of a long file.
func (s site) taxRun(outcome report.Outcome) (start string) {
	start = s.commit("Start", map[string]string{"tax.txt": numbered(40), "old.txt": numbered(9)})
	check(os.Rename(s.ws.Abs("old.txt"), s.ws.Abs(`new "é".txt`)))
	s.commit("Add tax"+byTheRun, map[string]string{"tax.txt": strings.Replace(numbered(40), "line 2\n", "line two\n", 1)})
	s.finished(start, outcome)
	return start
}

func TestOnlyAVerifiedRunIsGreen(t *testing.T) {
	for verdict, want := range map[referee.Verdict]string{referee.Verified: "good", referee.Unproven: "warn", "": "plain"} {
		s := newSite(t)
		s.taxRun(report.Outcome{Verdict: verdict})
		s.logs(event.Event{Kind: event.Progress, Items: []event.Item{{Title: "Tax", Status: event.Done}}})
		for _, page := range []string{s.get("runs"), s.get("runs", "k3f9")} {
			if !strings.Contains(page, `<span class="badge `+want+`">Done`) {
				t.Errorf("a run that is %q is not %s:\n%s", verdict, want, page)
			}
			if verdict == referee.Unproven {
				s.lacks(page, `"good"`, `badge good`, "toned good")
			}
			s.lacks(page, "<dt>Tokens", "<dt>Cost", "<dt>Steps", "<svg role")
		}
	}
}

func TestFilesChangedIsTheRunsOwnWork(t *testing.T) {
	s := newSite(t)
	start := s.commit("Start", map[string]string{"shared.txt": numbered(30)})
	first := s.commit("One"+byTheRun, map[string]string{"one.txt": "uno\n", "shared.txt": "top by the run\n" + numbered(30)})
	s.commit("Mine", map[string]string{"mine.txt": "mine\n", "shared.txt": "top by the run\n" + numbered(30) + "end by hand\n"})
	s.commit("Two"+byTheRun, map[string]string{"two.txt": "dos\n"})
	s.finished(start, report.Outcome{})
	s.commit("Later", map[string]string{"later.txt": "later\n"})

	page := s.get("runs", "k3f9", "files")
	s.reads(page, "2 commits on", "3 files +3", "One", "Two", "uno", "top by the run", "dos")
	s.lacks(page, "mine.txt", "later.txt", ">Mine")
	s.lacks(s.expect(s.request(s.link("runs", "k3f9", "files")+"&part="+first, nil), http.StatusOK, "uno"), "dos", "data-comments")
	s.expect(s.request(s.link("runs", "k3f9", "files")+"&part=--all", nil), http.StatusNotFound, "has no commit")
}

func TestLookAtAndUntestedLinesAreMarkedInPlace(t *testing.T) {
	s := newSite(t)
	far := report.Item{Kind: "suppression", Path: "tax.txt", Line: 30, Text: "far from the change"}
	s.taxRun(report.Outcome{
		Unreached: []string{"tax.txt: no test runs round (lines 20 to 22)"},
		Notices: report.Notices{LookAt: []report.Item{
			far, {Kind: "removed", Path: "tax.txt", Line: 2, InBase: true, Text: "at the old line"},
			{Kind: "binary", Path: "old.txt", Text: "on the file"}, {Kind: "not run", Path: "other.txt", Text: "elsewhere"},
		}},
	})
	page := s.get("runs", "k3f9", "files")
	s.reads(page, "elsewhere", `old.txt →new "é".txt`, "on the file", "line 2", "at the old line", "line two", "unchanged lines", "line 30", "far from the change", "line 31")
	if got := strings.Count(page, `class="same untested"`); got != 3 {
		t.Errorf("%d lines are marked as untested", got)
	}
	s.expect(s.request(s.link("runs", "k3f9"), nil), http.StatusOK, "#"+noteAnchor(far))
	s.expect(s.request(s.link("runs", "k3f9", "files"), nil), http.StatusOK, `id="`+noteAnchor(far))
}

func TestEveryFileOfALargeRunCanBeReached(t *testing.T) {
	s := newSite(t)
	start := s.commit("Start", nil)
	files := map[string]string{"large.go": numbered(mostFileLines + 1)}
	for n := range 20 {
		files[fmt.Sprintf("p%02d & co.go", n)] = fmt.Sprintf("package p%02d\n", n)
	}
	s.commit("Many"+byTheRun, files)
	s.finished(start, report.Outcome{})
	page := s.get("runs", "k3f9", "files")
	s.reads(page, "This diff is large", "package p00", "package p19")
	links := regexp.MustCompile(`(?:data-more|href)="([^"]*path=[^"]*)"`).FindAllStringSubmatch(page, -1)
	follow := func(link []string) string {
		return s.expect(s.request(html.UnescapeString(link[1]), nil), http.StatusOK)
	}
	s.reads(follow(links[0]), fmt.Sprint("line ", mostFileLines+1))
	if last := follow(links[len(links)-1]); !strings.Contains(last, `<span class="k">package</span> p19`) {
		t.Errorf("the last file has no colours:\n%s", last)
	}
}

func TestColoursDoNotSplitASecretPastTheRedactor(t *testing.T) {
	t.Setenv("SHOP_API_KEY", "abc123-if-9876543210zyx")
	s := newSite(t)
	start := s.commit("Start", nil)
	key := "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\nBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n"
	s.commit("Leak"+byTheRun, map[string]string{"a.py": "key = abc123-if-9876543210zyx\n" + key + "last\n"})
	s.finished(start, report.Outcome{})
	page := s.get("runs", "k3f9", "files")
	s.lacks(page, "9876543210", "MIIEvQ", "BKcwgg")
	s.reads(page, "[redacted]", "5last")
}

func TestCommentsWaitUntilAFollowUpHasStarted(t *testing.T) {
	s := newSite(t)
	s.taxRun(report.Outcome{})
	comment := func(status int, path, line, side, words string) string {
		return s.expect(s.request(s.link("runs", "k3f9", "comments"), url.Values{"path": {path}, "line": {line}, "side": {side}, "text": {words}}), status)
	}
	s.expect(s.request(s.link("runs", "k3f9", "follow-up"), url.Values{}), http.StatusBadRequest, "no comment to send")
	s.reads(comment(http.StatusBadRequest, "tax.txt", "2", "new", " "), "is empty")
	s.reads(comment(http.StatusBadRequest, "tax.txt", "99", "new", "x"), "has no line 99")
	s.reads(comment(http.StatusBadRequest, "other.txt", "1", "new", "x"), "no change to")

	s.reads(comment(http.StatusOK, "tax.txt", "35", "new", "Round <b>up</b>. Always.\r\n\r\n# Also at 0"), "Send 1 comment as", "line 35", "Round <b>up</b>")
	comment(http.StatusOK, "tax.txt", "2", "new", "Never mind")
	comment(http.StatusOK, "tax.txt", "2", "old", "Keep this")
	comment(http.StatusOK, `new "é".txt`, "", "", "Rename it back")
	s.expect(s.request(s.link("runs", "k3f9", "comments", 2, "remove"), url.Values{}), http.StatusOK)

	s.expect(s.request(s.link("runs", "k3f9", "follow-up"), url.Values{}), http.StatusBadRequest, "there is no agent")
	s.reads(s.get("runs", "k3f9"), "Send 3 comments as a follow-up")
	request, found := strings.CutPrefix(s.arguments(), "do\n--after\nk3f9\n--json\n--\n")
	job := plan.Job(request, true)
	if !found || job.Title != `Address 3 review comments on "Tax"` || len(job.Statements) != 3 {
		t.Fatalf("pear was started with:\n%s\nwhich asks for %+v", s.arguments(), job.Statements)
	}
	s.reads(html.EscapeString(request), "`tax.txt`, at line 35: Round <b>up</b>", "Also at 0", "> `line 35`", "removed line 2: Keep this", "> `line 2`", "Rename it back")
}

func TestARunIsPassedOnToAPullRequestOrAReviewer(t *testing.T) {
	s := newSite(t)
	start := s.taxRun(report.Outcome{Tasks: []report.Task{{Title: "Tax", Criteria: []referee.Criterion{{Text: "It is 8%"}}}}})
	s.expect(s.request(s.link("runs", "k3f9", "review"), url.Values{}), http.StatusBadRequest, "there is no agent")
	s.reads(s.arguments(), "review\n", "--base="+start, "--request=Tax", "- It is 8%")

	answer := func(document string, code int) {
		check(os.WriteFile(s.launcher.program, fmt.Appendf(nil, "#!/bin/sh\necho \"$*\" > arguments\necho '%s'\nexit %d\n", document, code), 0o755))
	}
	answer(`{"error": "nothing was pushed", "hint": "Rebase; then `+"`pear pr k3f9`"+`."}`, 3)
	s.expect(s.request(s.link("runs", "k3f9", "pull"), url.Values{}), http.StatusBadRequest, "nothing was pushed", "then press <kbd>Open the pull request</kbd>")
	answer(`{"url": "https://forge.invalid/pull/7"}`, 0)
	s.expect(s.request(s.link("runs", "k3f9", "pull"), url.Values{}), http.StatusOK, `href="https://forge.invalid/pull/7"`)
	s.reads(s.arguments(), "pr --json -- k3f9")

	must(s.ws.Git(t.Context(), "switch", "--quiet", "--create", "elsewhere", start))
	s.expect(s.request(s.link("runs", "k3f9", "review"), url.Values{}), http.StatusBadRequest, "does not have the work")
}

func TestACriterionOpensToItsTestAndItsFailureBefore(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	const source = "def test_other():\n    assert 1\n\n@slow\ndef test_tax():\n    assert tax(100) == 8\n"
	start := s.commit("Start", map[string]string{"test_tax.py": source})
	tree := must(s.ws.Head(ctx)).Tree
	test := testrun.Test{ID: "test_tax.py::test_tax", Name: "test_tax", File: "test_tax.py", Status: testrun.Failed, Output: "assert 0 == 8"}
	outcome := report.Outcome{Review: report.Review{State: report.ReviewDone, Findings: []report.ReviewFinding{{
		ReviewFinding: referee.ReviewFinding{Test: "test_refund", Path: "test_refund.py", Why: "passes on the change"},
		Source:        "def test_refund():\n    assert tax(-1) == 0\n",
	}}}}
	for n := range tasksAtOnce + 1 {
		outcome.Tasks = append(outcome.Tasks, report.Task{Title: fmt.Sprint("Task ", n), Status: "verified"})
	}
	outcome.Tasks[tasksAtOnce].Criteria = []referee.Criterion{{Text: "It is 8%", Status: referee.CriterionProven, Tests: []string{"test_tax"}}}
	s.finished(start, outcome)
	screenshot := filepath.Join(t.TempDir(), "tax.png")
	check(os.WriteFile(screenshot, nil, 0o600))
	ruling := &event.Ruling{Verdict: "red", Pictures: []event.Picture{{Test: "test_tax", After: screenshot}}}
	check(s.store.AddStep(ctx, "k3f9", store.Step{N: 1, Task: outcome.Tasks[tasksAtOnce].Title, After: string(tree), Ruling: ruling}))
	s.logs()
	check(s.store.KeepEvidence("k3f9", 1, referee.Record{Claim: referee.Claim{Head: tree}, Evidence: referee.Evidence{{
		Experiment: referee.Experiment{Action: referee.RunTests, Version: referee.Version{Code: tree}},
		Result:     referee.Result{Report: testrun.Report{Tests: []testrun.Test{test}}},
	}}}))

	opened := fmt.Sprintf("open=proof-%d-1", tasksAtOnce+1)
	s.expect(s.request(s.link("runs", "k3f9"), nil), http.StatusOK, opened)
	page := s.expect(s.request(s.link("runs", "k3f9")+"&"+opened, nil), http.StatusOK)
	s.reads(page, "It is 8%", "4@slow", "assert tax(100) == 8", "Before the change, it failed", "assert 0 == 8", "After", "Not confirmed", "assert tax(-1) == 0")
	s.lacks(page, "test_other", "In the browser")
}

func TestAGateShowsNothingThatWasMeantForTheAgent(t *testing.T) {
	s := newSite(t)
	s.stoppedAt(event.Gate{Question: "What now?", Choices: []event.Choice{{Name: "guide", Asks: "Guidance"}, {Name: event.Unlock}}})
	finding := referee.Finding{Check: "census", Message: "tax still fails", Fix: "Change the code,\nnot the test.", Detail: "0 != 8"}
	s.logs(
		event.Event{Kind: event.Step}, event.Event{Kind: event.Text, Text: "I wrote a test.\n\nCOVERS 1, 2: tax\n**CONTEXT 3**\nNOTE: it is slow"},
		event.Event{Kind: event.Verdict, Ruling: &event.Ruling{Verdict: "rejected", Findings: []string{finding.String()}}},
		event.Event{Kind: event.Warning, Text: finding.String()})
	page := s.get("runs", "k3f9")
	s.reads(page, "I wrote a test", "it is slow", "tax still fails", "0 != 8", "Approve the change", "Refuse the change")
	s.lacks(page, "Change the code", "not the test", "COVERS", "CONTEXT")
	s.reads(s.get("runs", "k3f9", "activity"), "COVERS", "Change the code")
}

func TestAdviceNamesAButtonOnlyWhereOneDoesTheSame(t *testing.T) {
	for message, want := range map[string]string{
		"Correct <it>, then `pear resume`.":             "Correct &lt;it&gt;, then press <kbd>Resume</kbd>.",
		"Run `pear resume k3f9`, or `pear sprint run`.": "Press <kbd>Resume</kbd>, or <kbd>Run all stories</kbd>.",
		"`pear resume --yes=false` lets you.":           "<code>pear resume --yes=false</code> lets you.",
		"Run `pear pr k3f9` in a terminal.":             "Run <code>pear pr k3f9</code> in a terminal.",
		"An odd ` stays.":                               "An odd ` stays.",
	} {
		if got := string(advice(message)); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}
