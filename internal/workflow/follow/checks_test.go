package follow

import (
	"testing"
	"time"

	"pear/internal/forge"
)

func TestWhatACheckCallsFor(t *testing.T) {
	now := time.Now()
	asked := &rerun{At: now, Attempts: []string{"1"}}
	for name, c := range map[string]struct {
		result, onBase forge.Result
		attempt        string
		rerun          *rerun
		want           string
	}{
		"it passes":                    {result: forge.Passed, onBase: forge.Failed},
		"it runs":                      {result: forge.Pending, want: "pending"},
		"it fails for the first time":  {result: forge.Failed, onBase: forge.Passed, want: "again"},
		"it fails on the base too":     {result: forge.Failed, onBase: forge.Failed, want: "inherited"},
		"the base's has yet to end":    {result: forge.Failed, onBase: forge.Pending, want: "pending"},
		"its next attempt is not seen": {result: forge.Failed, attempt: "1", rerun: asked, want: "pending"},
		"it fails again":               {result: forge.Failed, attempt: "2", rerun: asked, want: "failed"},
		"it cannot be run again":       {result: forge.Failed, attempt: "1", rerun: &rerun{At: now, Attempts: []string{"1"}, Refused: true}, want: "failed"},
		"it never starts again":        {result: forge.Failed, attempt: "1", rerun: &rerun{At: now.Add(-time.Minute), Attempts: []string{"1"}}, want: "failed"},
		"it is cancelled":              {result: forge.Cancelled, want: "again"},
		"it is cancelled again":        {result: forge.Cancelled, attempt: "2", rerun: asked, want: "stuck"},
		"it needs approval":            {result: forge.Withheld, want: "stuck"},
	} {
		w := watching{Since: now, Reruns: map[string]rerun{}}
		if c.rerun != nil {
			w.Reruns["test"] = *c.rerun
		}
		found := w.sort([]forge.Check{{Name: "test", Result: c.result, Attempt: c.attempt}}, []forge.Check{{Name: "test", Result: c.onBase}}, now)
		counts := map[string]int{"pending": len(found.pending), "again": len(found.again), "inherited": len(found.inherited), "failed": len(found.failed), "stuck": len(found.stuck)}
		for kind, count := range counts {
			if (count == 1) != (kind == c.want) {
				t.Errorf("%s: got %v, want %q", name, counts, c.want)
			}
		}
	}
}

func TestAFreshCommitIsNotGreenBeforeItsChecksShowUp(t *testing.T) {
	now := time.Now()
	for name, c := range map[string]struct {
		watching
		workflows bool
		after     time.Duration
		waits     bool
	}{
		"no check yet":                  {waits: true},
		"a project without checks":      {after: 20 * time.Second},
		"a project with workflows":      {workflows: true, after: 20 * time.Second, waits: true},
		"workflows that never start":    {workflows: true, after: 2 * time.Minute},
		"only another service so far":   {watching: watching{Seen: []string{"cla"}}, workflows: true, waits: true},
		"one of the last commit's":      {watching: watching{Seen: []string{"cla"}, Expected: []string{"cla", "test"}}, waits: true},
		"all that the last commit had":  {watching: watching{Seen: []string{"test"}, Expected: []string{"test"}}},
		"none that the last commit had": {watching: watching{Expected: []string{"test"}}, after: 20 * time.Second, waits: true},
	} {
		c.Since = now
		if missing := c.missing(c.workflows, now.Add(c.after)); len(missing) > 0 != c.waits {
			t.Errorf("%s: it waits for %q", name, missing)
		}
	}
}
