package codex

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/agent"
	"pear/internal/agent/program"
	"pear/internal/text"
)

const login = "Run `codex login`, or correct the API key."

// stream follows the events of one step.
type stream struct {
	req      agent.Request
	result   agent.Result
	failure  *agent.Error
	started  map[string]bool // the tool calls, by id
	declined int
	over     bool // the turn has ended
}

func newStream(req agent.Request) *stream { return &stream{req: req, started: map[string]bool{}} }

func (s *stream) read(event gjson.Result) (finished bool) {
	if s.over {
		return true
	}
	s.failure = nil
	switch event.Get("type").Str {
	case "item.started":
		s.readTool(event.Get("item"))
	case "item.completed":
		s.readItem(event.Get("item"))
	case "error": // A final error comes again as turn.failed.
		s.readRetry(event.Get("message").Str)
	case "turn.failed":
		s.over, s.failure = true, program.Classify(event.Get("error.message").Str, login)
	case "turn.completed":
		s.over = true
		usage := event.Get("usage")
		read, written := usage.Get("cached_input_tokens").Int(), usage.Get("cache_write_input_tokens").Int()
		s.result.Usage = agent.Usage{
			Input: max(0, usage.Get("input_tokens").Int()-read-written), Output: usage.Get("output_tokens").Int(),
			CacheRead: read, CacheWrite: written,
			APICalls: int64(len(s.started)) + 1, // Codex does not say; this is exact unless it calls tools in parallel.
		}
	}
	return s.over || s.failure != nil
}

// readRetry makes a rate limit the outcome unless Codex soon goes on. It would
// obey any Retry-After in silence, and long waits are the engine's to show.
func (s *stream) readRetry(message string) {
	if !strings.HasPrefix(message, "Reconnecting") {
		return
	}
	s.req.Observe(agent.Activity{Notice: text.Line(message, 200)})
	if failure := program.Classify(message, login); failure.Failure == agent.RateLimited {
		s.failure = failure
	}
}

func (s *stream) readItem(item gjson.Result) {
	if item.Get("type").Str == "agent_message" {
		s.result.Text = item.Get("text").Str
		s.req.Observe(agent.Activity{Text: s.result.Text + "\n"})
	}
	if item.Get("status").Str == "declined" {
		s.declined++
	}
	s.readTool(item)
}

var shellWrapper = regexp.MustCompile(`(?s)^\S*sh -l?c ['"]?(.*?)['"]?$`)

func (s *stream) readTool(item gjson.Result) {
	var call agent.Activity
	switch item.Get("type").Str {
	case "command_execution":
		call = s.req.ToolCall("Shell", shellWrapper.ReplaceAllString(item.Get("command").Str, "$1"))
	case "file_change":
		call = s.req.ToolCall("Edit", strings.Join(program.Strings(item.Get("changes.#.path")), ", "))
	case "mcp_tool_call":
		call = s.req.ToolCall(item.Get("server").Str, item.Get("tool").Str)
	case "web_search":
		call = s.req.ToolCall("Search", item.Get("query").Str)
	default:
		return
	}
	if id := strings.Clone(item.Get("id").Str); !s.started[id] {
		s.started[id] = true
		s.req.Observe(call)
	}
}

func (s *stream) outcome() (agent.Result, error) {
	const hint = "Look for forbidding rules in .codex/rules and ~/.codex/rules."
	switch {
	case s.failure != nil:
		return s.result, s.failure
	case s.declined > 0 && s.declined >= len(s.started):
		return s.result, agent.Fail(agent.Unusable, "Codex declined every call of its shell and edit tools").WithHint(hint)
	case s.declined > 0:
		s.result.Denied = agent.Fail(agent.Failed, "Codex's rules declined its tool calls").WithHint(hint)
	}
	s.result.Text = s.req.Answer(s.result.Text)
	return s.result, nil
}
