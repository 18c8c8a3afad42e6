package hook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Event is what an agent tells the hook.
type Event struct {
	Dir string // where the agent works now, which may be another work tree

	kind      kind
	session   string
	prompt    string
	automatic bool     // no person wrote the prompt
	busy      bool     // work goes on after the turn
	scheduled []string // the openings of prompts that the agent will send itself
	followUps int64    // how often Cursor has been sent back
}

type kind int

const (
	ignored kind = iota
	started
	prompted
	stopped
)

// Ignored reports whether the event needs no answer.
func (e Event) Ignored() bool { return e.kind == ignored }

// Read reads an event. The agents' field names do not clash.
func (a Agent) Read(data []byte) (Event, error) {
	fields := gjson.ParseBytes(data)
	if !gjson.ValidBytes(data) || !fields.IsObject() {
		return Event{}, fmt.Errorf("the event from %s is not a JSON object", a.Title)
	}
	e := Event{Dir: fields.Get("cwd").Str, session: cmp.Or(fields.Get("conversation_id").Str, fields.Get("session_id").Str), followUps: fields.Get("loop_count").Int()}
	// A turn that was interrupted claims nothing.
	if name := fields.Get("hook_event_name").Str; name != "" && !slices.Contains([]string{"aborted", "error"}, fields.Get("status").Str) {
		e.kind = map[string]kind{a.start: started, a.prompt: prompted, a.stop: stopped}[name]
	}
	e.prompt, _, _ = strings.Cut(fields.Get("prompt").Str, "--- Content from referenced files ---") // Gemini CLI adds the files that it names.
	e.automatic = strings.HasPrefix(strings.TrimSpace(e.prompt), "<task-notification>") || fields.Get("agent_id").Str != "" ||
		!slices.Contains([]string{"", "user", "sdk"}, fields.Get("source").Str)
	e.busy = fields.Get(`background_tasks.#(type!="shell")`).Exists() // A shell is most often a server.
	for _, prompt := range fields.Get("session_crons.#.prompt").Array() {
		if opening := []rune(strings.TrimSpace(prompt.Str)); len(opening) > 0 { // A long one comes cut short.
			e.scheduled = append(e.scheduled, string(opening[:min(len(opening), 200)]))
		}
	}
	return e, nil
}
