package hook

import (
	"slices"
	"strings"

	"pear/internal/fault"
)

// Agent is a program that can run the hook, and all that Pear knows of it.
type Agent struct {
	Name  string
	Title string
	// File holds the hook for everyone and LocalFile, if there is one, for one person. Both are from the root.
	File, LocalFile string
	Next            string // what makes the installed hook hold

	start, prompt, stop string // its names for the events; start may be empty
	arguments           string // follow the program in the hook's command, and mark it as Pear's
	// entry is an event's item in the settings, with %s for the command. Its time
	// limit is an hour, which leaves the limits to Pear's own settings.
	entry        string
	rootVariable string // holds the project's folder for a hook, if the agent sets one
	required     string // a top-level setting without which the file is ignored
	plugin       string // the whole file, for an agent that has no such settings
	reply        func(Event, Answer) any
}

// Agents lists the agents. The first is the default.
func Agents() []Agent {
	const group = `{"hooks": [{"type": "command", "command": %s, "timeout": 3600}]}`
	return []Agent{{
		Name: "claude", Title: "Claude Code", File: ".claude/settings.json", LocalFile: ".claude/settings.local.json",
		Next:  "It takes effect in the next Claude Code conversation.",
		start: "SessionStart", prompt: "UserPromptSubmit", stop: "Stop",
		arguments: ` hook run -C "${CLAUDE_PROJECT_DIR:-.}"`, entry: group, rootVariable: "CLAUDE_PROJECT_DIR",
	}, {
		Name: "codex", Title: "Codex", File: ".codex/hooks.json",
		Next:  "It takes effect once you have trusted it in Codex, with /hooks.",
		start: "SessionStart", prompt: "UserPromptSubmit", stop: "Stop",
		arguments: " hook run --agent codex", entry: group,
	}, {
		Name: "gemini", Title: "Gemini CLI", File: ".gemini/settings.json",
		Next:  "It takes effect in the next Gemini CLI conversation, if you trust the folder there.",
		start: "SessionStart", prompt: "BeforeAgent", stop: "AfterAgent",
		arguments: " hook run --agent gemini", entry: `{"hooks": [{"name": "pear", "type": "command", "command": %s, "timeout": 3600000}]}`,
	}, {
		Name: "cursor", Title: "Cursor", File: ".cursor/hooks.json",
		Next:   "It takes effect in the next Cursor conversation.",
		prompt: "beforeSubmitPrompt", stop: "stop", // Cursor does not wait for sessionStart, which would race with the first prompt.
		arguments: " hook run --agent cursor", entry: `{"command": %s, "timeout": 3600}`, required: "version", reply: cursorReply,
	}, {
		Name: "opencode", Title: "OpenCode", File: ".opencode/plugins/pear.ts",
		Next:   "It takes effect at the next start of OpenCode, though not in `opencode run`, which does not wait for it.",
		prompt: "chat.message", stop: "session.idle",
		arguments: " hook run --agent opencode", plugin: openCodePlugin,
	}}
}

// Names returns the agents' names.
func Names() (names []string) {
	for _, a := range Agents() {
		names = append(names, a.Name)
	}
	return names
}

// Find returns the agent of a name.
func Find(name string) (Agent, error) {
	if i := slices.Index(Names(), strings.ToLower(name)); i >= 0 {
		return Agents()[i], nil
	}
	return Agent{}, fault.New(fault.Input, "there is no hook for the agent %q", name).
		Hint("Choose one of: %s. Any other agent can call Pear's checks through `pear mcp`.", strings.Join(Names(), ", "))
}

// Reply returns the JSON document that gives the agent an answer, or nil if none is needed.
func (a Agent) Reply(event Event, answer Answer) any {
	if a.reply != nil {
		return a.reply(event, answer)
	} else if answer == (Answer{}) {
		return nil
	}
	return answer
}

// cursorReply puts bad news into a message to the agent, since Cursor shows a hook's words in no other way.
func cursorReply(event Event, answer Answer) any {
	switch {
	case event.kind == prompted:
		return map[string]bool{"continue": true}
	case answer.Reason != "":
		return map[string]string{"followup_message": answer.Reason}
	case event.kind == stopped && (answer.notDone || answer.unchecked && event.followUps == 0): // Trouble would come again at each stop.
		return map[string]string{"followup_message": answer.Message + "\n\nChange nothing more. Tell the user this, and stop."}
	}
	return struct{}{}
}
