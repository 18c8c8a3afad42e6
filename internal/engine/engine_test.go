package engine_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"pear/internal/agent"
	"pear/internal/agent/backend"
	"pear/internal/agent/modeltest"
	"pear/internal/config"
	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/prompt"
	"pear/internal/step"
	"pear/internal/store"
	"pear/internal/text"
	"pear/internal/workspace"
)

// chat is the smallest workflow: some steps, each followed by a gate.
type chat struct {
	Left    int
	between func(*engine.Run) // called after each step, if set
}

func (*chat) Name() string { return "chat" }

func (c *chat) Advance(ctx context.Context, r *engine.Run) (bool, error) {
	if _, err := step.Take(ctx, r, step.Step{Role: step.Planner, Prompt: prompt.Prompt{Template: "questions", Sections: []prompt.Section{{Title: "The request", Body: "Add totals."}}}}); err != nil {
		return false, err
	}
	_, err := r.Ask(ctx, event.Gate{Question: "More?", Choices: []event.Choice{engine.Approve, engine.Quit}}, "approve")
	if c.Left--; c.between != nil {
		c.between(r)
	}
	return c.Left == 0, err
}

// recorder is a view that keeps its events.
type recorder struct {
	sync.Mutex
	events []event.Event
}

func (v *recorder) Show(e event.Event) {
	v.Lock()
	defer v.Unlock()
	v.events = append(v.events, e)
}

func (v *recorder) of(kind event.Kind) (events []event.Event) {
	for _, e := range v.events {
		if e.Kind == kind {
			events = append(events, e)
		}
	}
	return events
}

// newEngine returns an engine in an empty repository, whose model gives the
// replies in turn and then says "ok".
func newEngine(t *testing.T, replies ...modeltest.Reply) (*engine.Engine, *modeltest.Server, *recorder) {
	model := modeltest.Start(t, func(modeltest.Request) (reply modeltest.Reply) {
		if reply.Text = "ok"; len(replies) > 0 {
			reply, replies = replies[0], replies[1:]
		}
		return reply
	})
	settings := config.Default()
	settings.Agent = model.Use(t, "anthropic")
	ws, err := workspace.Init(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s, err := store.Open(t.Context(), ws.StateDir(), text.Redactor{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	view := &recorder{}
	agents := func(c config.Agent) (agent.Agent, error) { return backend.New(c, ws.Root) }
	return &engine.Engine{Workspace: ws, Store: s, View: view, Config: &settings, Agents: agents, Controls: &event.Controls{}}, model, view
}

func TestLimitsAndOutagesAreWaitedOutAndUseNoIteration(t *testing.T) {
	limited := modeltest.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"2"}}}
	e, _, view := newEngine(t, limited, modeltest.Reply{Status: http.StatusBadGateway})
	started := time.Now()
	summary, err := e.Start(t.Context(), &chat{Left: 1}, "", "", engine.Options{Yes: true})
	if err != nil || summary.Iterations != 1 {
		t.Fatalf("got %+v, %v", summary, err)
	}
	if waits := view.of(event.Wait); len(waits) != 2 || waits[0].Until.Before(started.Add(2*time.Second)) {
		t.Errorf("the countdowns were %+v", waits)
	}
}

func TestABadLoginStopsAtOnce(t *testing.T) {
	e, model, _ := newEngine(t, modeltest.Reply{Status: http.StatusUnauthorized})
	summary, err := e.Start(t.Context(), &chat{Left: 1}, "", "", engine.Options{Yes: true})
	if err == nil || fault.KindOf(err) != fault.Environment || summary.Status != store.Failed || len(model.Requests()) != 1 {
		t.Errorf("got %+v, %v after %d requests", summary, err, len(model.Requests()))
	}
}

func TestTheBudgetIsCheckedBeforeSpending(t *testing.T) {
	e, model, _ := newEngine(t)
	summary, err := e.Start(t.Context(), &chat{Left: 5}, "", "", engine.Options{Yes: true, BudgetUSD: new(1e-9)})
	if fault.KindOf(err) != fault.NotDone || len(model.Requests()) != 1 || summary.Usage.Input != modeltest.PerCall().Input || summary.Planning != summary.Usage {
		t.Errorf("got %+v, %v after %d requests", summary, err, len(model.Requests()))
	}
}

func TestAWaitingRunTellsTheWebhookAndPaysOnceForItsStep(t *testing.T) {
	e, model, _ := newEngine(t)
	told := make(chan string, 2)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		told <- string(body)
	}))
	defer hook.Close()
	e.Config.Notify.Webhook = hook.URL
	summary, err := e.Start(t.Context(), &chat{Left: 1}, "", "", engine.Options{})
	if fault.KindOf(err) != fault.Waiting || !strings.Contains(<-told, `"question":"More?"`) {
		t.Fatalf("got %+v, %v", summary, err)
	}
	summary, err = e.Resume(t.Context(), summary.Run, &chat{}, func(o *engine.Options) { o.Yes = true })
	if err != nil || !strings.Contains(<-told, `"status":"done"`) || len(model.Requests()) != 1 {
		t.Errorf("got %+v, %v after %d requests", summary, err, len(model.Requests()))
	}
}

func TestChatServicesGetAMessageInTheirOwnShape(t *testing.T) {
	for service, accepted := range map[string]func(body gjson.Result) string{
		"Discord": func(body gjson.Result) string { return body.Get("content").Str },
		"Google Chat": func(body gjson.Result) string {
			return map[bool]string{true: body.Get("text").Str}[len(body.Map()) == 1]
		},
	} {
		e, _, view := newEngine(t)
		shown := make(chan string, 3)
		hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if message := accepted(gjson.ParseBytes(body)); message != "" && len([]rune(message)) <= 2000 {
				shown <- message
			} else {
				w.WriteHeader(http.StatusBadRequest)
			}
		}))
		e.Config.Notify.Webhook = hook.URL
		_, err := e.Start(t.Context(), &chat{Left: 1}, strings.Repeat("Long. ", 1000), "", engine.Options{Yes: true})
		hook.Close()
		if err != nil || len(shown) != 1 || !strings.HasPrefix(<-shown, "Pear: chat") || view.warned("webhook") {
			t.Errorf("%s did not show one message: %v, %v", service, err, view.of(event.Warning))
		}
	}
}

// elsewhere is a terminal at which nobody types, while its gates are answered through the store.
type elsewhere struct{ e *engine.Engine }

func (a elsewhere) Ask(ctx context.Context, _ event.Gate) (event.Answer, error) {
	open, err := a.e.Store.AllWaiting(ctx)
	for _, gate := range open {
		a.e.Controls.Guide("Mind the gap.")
		err = a.e.Store.Answer(ctx, gate, event.Answer{Choice: "approve"}, "the board")
	}
	if err == nil {
		<-ctx.Done()
		err = ctx.Err()
	}
	return event.Answer{}, err
}

func TestAGateAnsweredElsewhereGoesOnAndGuidanceReachesTheNextStep(t *testing.T) {
	e, model, _ := newEngine(t)
	e.Asker = elsewhere{e}
	if summary, err := e.Start(t.Context(), &chat{Left: 2}, "", "", engine.Options{}); err != nil {
		t.Fatalf("got %+v, %v", summary, err)
	}
	if asked := model.Requests(); strings.Contains(asked[0].Prompt, "Mind the gap.") || !strings.Contains(asked[1].Prompt, "Mind the gap.") {
		t.Errorf("the prompts were %+v", asked)
	}
}

func TestOnlyTheLastLineIsASignal(t *testing.T) {
	for answer, want := range map[string]string{
		"Hm.\n\nDISPUTE: it is wrong\r\n\n":     "it is wrong",
		"**DISPUTE:** it is wrong":              "it is wrong",
		"DISPUTE: it is wrong\nNo, it is right": "",
		"I have no DISPUTE: all is well":        "",
	} {
		if got, ok := (engine.Reply{Text: answer}).Signal("DISPUTE"); ok != (want != "") || ok && got != want {
			t.Errorf("%q gave %q, %t", answer, got, ok)
		}
	}
}

func TestGuidanceOutlastsAStop(t *testing.T) {
	e, model, _ := newEngine(t, modeltest.Reply{Status: http.StatusUnauthorized})
	e.Controls.Guide("Mind the gap.")
	stopped, _ := e.Start(t.Context(), &chat{Left: 2}, "", "", engine.Options{Yes: true})
	e.Controls = nil
	if summary, err := e.Resume(t.Context(), stopped.Run, &chat{}, func(*engine.Options) {}); err != nil {
		t.Fatalf("got %+v, %v", summary, err)
	}
	if asked := model.Requests(); !strings.Contains(asked[1].Prompt, "Mind the gap.") || strings.Contains(asked[2].Prompt, "Mind the gap.") {
		t.Errorf("the prompts were %+v", asked)
	}
}
