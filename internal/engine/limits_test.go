package engine_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pear/internal/agent"
	"pear/internal/agent/modeltest"
	"pear/internal/config"
	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/report"
	"pear/internal/toolchain"
)

func limitedFor(seconds string) modeltest.Reply {
	return modeltest.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {seconds}}}
}

func turns(model *modeltest.Server) (all []int) {
	for _, request := range model.Requests() {
		all = append(all, request.Turn)
	}
	return all
}

func (v *recorder) warned(words string) bool {
	return slices.ContainsFunc(v.of(event.Warning), func(e event.Event) bool { return strings.Contains(e.Text, words) })
}

func TestAfterALimitAStepGoesOnFromItsTurnWithWhatIsLeft(t *testing.T) {
	work := modeltest.Reply{Shell: "true"}
	e, model, _ := newEngine(t, work, limitedFor("1"), work, work)
	budget := 1.5 * agent.Priced(modeltest.PerCall(), "claude-sonnet-5-5").CostUSD
	summary, err := e.Start(t.Context(), &chat{Left: 2}, "", "", engine.Options{Yes: true, BudgetUSD: &budget})
	if fault.KindOf(err) != fault.NotDone || !slices.Equal(turns(model), []int{0, 1, 1}) || summary.Usage.APICalls != 2 || summary.Iterations != 1 {
		t.Errorf("got %+v, %v after the turns %v", summary, err, turns(model))
	}
}

func TestAProgramThatStartsAgainIsHeldToTheLimitsSlow(t *testing.T) {
	toolchain.Slow(t)
	e, _, _ := newEngine(t)
	model := modeltest.Start(t, func(req modeltest.Request) modeltest.Reply {
		if req.Turn == 0 {
			return modeltest.Reply{Shell: "true"}
		}
		return limitedFor("1")
	})
	e.Config.Agent = model.Use(t, "codex")
	summary, err := e.Start(t.Context(), &chat{Left: 2}, "", "", engine.Options{Yes: true, MaxIterations: new(2)})
	if fault.KindOf(err) != fault.NotDone || !slices.Equal(slices.Compact(turns(model)), []int{0, 1, 0, 1}) { // Codex retries by itself too.
		t.Fatalf("got %+v, %v after the turns %v", summary, err, turns(model))
	}
	if !strings.Contains(model.Requests()[len(model.Requests())-1].Prompt, "This step was interrupted") {
		t.Error("the second start was not told of the first")
	}
}

func TestClaudeCodeGoesOnFromTheTurnThatFailedSlow(t *testing.T) {
	toolchain.Slow(t)
	e, _, _ := newEngine(t)
	replies := []modeltest.Reply{{Shell: "echo first"}, limitedFor("1"), {Shell: "echo second"}, limitedFor("1"), {Text: "ok"}}
	model := modeltest.Start(t, func(modeltest.Request) (next modeltest.Reply) {
		next, replies = replies[0], replies[1:]
		return next
	})
	e.Config.Agent = model.Use(t, "claude")
	summary, err := e.Start(t.Context(), &chat{Left: 1}, "", "", engine.Options{Yes: true, MaxIterations: new(1)})
	if err != nil || !slices.Equal(turns(model), []int{0, 1, 1, 2, 2}) || summary.Usage.Output != 3*modeltest.PerCall().Output {
		t.Fatalf("got %+v, %v after the turns %v", summary, err, turns(model))
	}
	if last := model.Requests()[4]; !strings.Contains(last.Prompt, "Add totals.") || !strings.Contains(last.Body.Raw, "echo first") || !strings.Contains(last.Output, "second") {
		t.Errorf("the last request has the messages %s", last.Body.Get("messages"))
	}
}

// withFallback gives an engine a second agent, whose model always gives one reply.
func withFallback(t *testing.T, e *engine.Engine, reply modeltest.Reply) *modeltest.Server {
	model := modeltest.Start(t, func(modeltest.Request) modeltest.Reply { return reply })
	e.Config.Agent.Fallback = "openai"
	e.Config.Roles = map[string]config.Role{"fallback": {BaseURL: model.URL}}
	e.Config.Models = map[string]config.Names{"fallback": {"local"}}
	return model
}

func TestTheFallbackWorksOnlyWhileALongLimitLasts(t *testing.T) {
	for seconds, want := range map[string][]int{"3600": {1, 2}, "1": {3, 0}} {
		e, own, view := newEngine(t, limitedFor(seconds))
		fallback := withFallback(t, e, modeltest.Reply{Text: "ok"})
		_, err := e.Start(t.Context(), &chat{Left: 2}, "", "", engine.Options{Yes: true, Model: "opus"})
		if got := []int{len(own.Requests()), len(fallback.Requests())}; err != nil || !slices.Equal(got, want) || view.warned("fallback") != (want[1] > 0) {
			t.Fatalf("with a limit of %s s, the two had %v requests: %v", seconds, got, err)
		}
		if want[1] > 0 && fallback.Requests()[0].Model != "local" {
			t.Errorf("the fallback's model was %q", fallback.Requests()[0].Model)
		}
	}
}

func TestTheAgentReturnsWhenItsLimitHasEnded(t *testing.T) {
	e, own, _ := newEngine(t, limitedFor("3600"))
	fallback := withFallback(t, e, modeltest.Reply{Text: "ok"})
	wf := &chat{Left: 2, between: func(r *engine.Run) { r.Agents.NoteLimit(e.Config.Agent, "", agent.Limit{Until: time.Now()}) }}
	if _, err := e.Start(t.Context(), wf, "", "", engine.Options{Yes: true}); err != nil || len(own.Requests()) != 2 || len(fallback.Requests()) != 1 {
		t.Errorf("the two had %d and %d requests: %v", len(own.Requests()), len(fallback.Requests()), err)
	}
}

func TestABrokenFallbackLeavesTheRunToWait(t *testing.T) {
	e, _, view := newEngine(t, limitedFor("3600"))
	withFallback(t, e, modeltest.Reply{Status: http.StatusUnauthorized})
	_, err := e.Start(t.Context(), &chat{Left: 1}, "", "", engine.Options{Yes: true, MaxTime: new(30 * time.Minute)})
	if err == nil || !strings.Contains(err.Error(), "time limit") || !view.warned("The fallback cannot work") {
		t.Errorf("got %v", err)
	}
}

func TestAnUnknownCostIsShownAndWarnedOf(t *testing.T) {
	e, _, view := newEngine(t)
	wf := &chat{Left: 2, between: func(r *engine.Run) { r.Config.UseModel("claude-not-yet-priced") }}
	summary, err := e.Start(t.Context(), wf, "", "", engine.Options{Yes: true, BudgetUSD: new(5.0)})
	if err != nil || summary.Usage.Unpriced != modeltest.PerCall().Tokens() || !view.warned("cost is unknown") || !strings.Contains(report.Spending(summary.Totals), "plus an unknown cost") {
		t.Errorf("got %+v, %v", summary, err)
	}
}

func TestTheFallbackWorksThroughAnOutage(t *testing.T) {
	outage := modeltest.Reply{Status: http.StatusServiceUnavailable, Header: http.Header{"Retry-After": {"3600"}}}
	for status, want := range map[int][]int{0: {1, 2}, http.StatusUnauthorized: {3, 1}} { // A broken fallback is no reason to wait.
		e, own, view := newEngine(t, outage)
		fallback := withFallback(t, e, modeltest.Reply{Status: status, Text: "ok"})
		_, err := e.Start(t.Context(), &chat{Left: 2}, "", "", engine.Options{Yes: true})
		if got := []int{len(own.Requests()), len(fallback.Requests())}; err != nil || !slices.Equal(got, want) || !view.warned("cannot be reached") {
			t.Errorf("with the fallback's status %d, the two had %v requests: %v", status, got, err)
		}
	}
}
