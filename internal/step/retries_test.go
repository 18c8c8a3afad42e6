package step

import (
	"context"
	"strings"
	"testing"
	"time"

	"pear/internal/agent"
)

func TestWhatFollowsARowOfFailures(t *testing.T) {
	resume := func(context.Context, agent.Request) (agent.Result, error) { return agent.Result{}, nil }
	failures := map[string]*agent.Error{
		"529":      {Failure: agent.Unreachable, Resume: resume},
		"529+hour": {Failure: agent.Unreachable, Resume: resume, RetryAt: time.Now().Add(time.Hour)},
		"restart":  {Failure: agent.Unreachable},
		"429":      {Failure: agent.RateLimited, Resume: resume},
		"429+hour": {Failure: agent.RateLimited, Resume: resume, RetryAt: time.Now().Add(time.Hour)},
		"401":      {Failure: agent.Unusable},
	}
	times := strings.Repeat
	for name, c := range map[string]struct {
		row      string
		fallback bool
		want     string // after the last failure; each before it must lead to another try
	}{
		"scattered overloads":           {times("work 529 ", 50), false, "at once"},
		"scattered, with a fallback":    {times("work 529 ", 50), true, "at once"},
		"scattered limits":              {times("work 429 ", 50), true, "at once"},
		"two short outages":             {times("529 ", 5) + "work " + times("529 ", 5), false, "soon"},
		"an outage":                     {times("529 ", 6), false, "never"},
		"an outage after work":          {"work " + times("529 ", 6), false, "never"},
		"an outage, with a fallback":    {times("529 ", 6), true, "much later"},
		"an outage that names its end":  {"529+hour", false, "much later"},
		"scattered restarts":            {times("work restart ", 10), false, "at once"},
		"the same restart for ever":     {times("work restart ", 15), false, "never"},
		"a limit that names its end":    {"429+hour", false, "much later"},
		"a long limit, with a fallback": {times("429 ", 9), true, "much later"},
		"no login":                      {"401", true, "never"},
	} {
		var r retries
		got, worked := "", false
		for word := range strings.FieldsSeq(c.row) {
			if got == "never" {
				t.Errorf("%s: it gave up early", name)
			}
			if word != "work" {
				got = whenNext(r.after(failures[word], worked, c.fallback))
			}
			worked = word == "work"
		}
		if got != c.want {
			t.Errorf("%s: the next try is %s, want %s", name, got, c.want)
		}
	}
}

func whenNext(pause time.Duration, again bool) string {
	switch {
	case !again:
		return "never"
	case pause > longWait:
		return "much later"
	case pause > 2*time.Second:
		return "soon"
	}
	return "at once"
}
