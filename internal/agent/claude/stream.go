package claude

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"pear/internal/agent"
	"pear/internal/agent/program"
	"pear/internal/text"
)

const login = "Run `claude` and log in with /login, or correct ANTHROPIC_API_KEY."

// stream follows the events of one step.
type stream struct {
	req        agent.Request
	result     gjson.Result
	errorKind  string    // of the last message; a step can recover from an earlier one
	resetsAt   time.Time // when a subscription's limit ends
	streaming  bool      // text arrives in pieces, so whole messages repeat it
	toolCalls  int
	noShell    *agent.Error        // why its commands cannot start
	responses  map[string]response // by message id, as each content block repeats its usage
	current    string
	transcript transcript
}

type response struct {
	model string
	usage agent.Usage
}

func newStream(req agent.Request) *stream {
	return &stream{req: req, responses: map[string]response{}}
}

func (s *stream) read(event gjson.Result) (finished bool) {
	switch event.Get("type").Str {
	case "stream_event":
		s.readPiece(event.Get("event"))
	case "assistant":
		if s.errorKind = event.Get("error").Str; s.errorKind == "" {
			s.readMessage(event.Get("message"))
			s.transcript.add(event.Get("message"))
		}
	case "user":
		s.readResults(event.Get("message.content"))
		s.transcript.add(event.Get("message"))
	case "system":
		s.readNotice(event)
	case "rate_limit_event":
		s.resetsAt = time.Time{}
		if limit := event.Get("rate_limit_info"); limit.Get("status").Str == "rejected" && limit.Get("resetsAt").Exists() {
			s.resetsAt = time.Unix(limit.Get("resetsAt").Int(), 0)
		}
	case "result":
		s.result = event
	}
	return s.result.Exists()
}

func (s *stream) readPiece(piece gjson.Result) {
	switch piece.Get("type").Str {
	case "message_start":
		s.count(piece.Get("message"))
	case "content_block_delta":
		if delta := piece.Get("delta.text").Str; delta != "" {
			s.streaming = true
			s.req.Observe(agent.Activity{Text: delta})
		}
	case "message_delta":
		if r, ok := s.responses[s.current]; ok {
			r.usage.Output = piece.Get("usage.output_tokens").Int()
			s.responses[s.current] = r
		}
	}
}

func (s *stream) readMessage(message gjson.Result) {
	s.count(message)
	for _, block := range message.Get("content").Array() {
		kind, name := block.Get("type").Str, block.Get("name").Str
		if kind == "text" && !s.streaming {
			s.req.Observe(agent.Activity{Text: block.Get("text").Str + "\n"})
		}
		if kind == "tool_use" && name != "StructuredOutput" {
			s.toolCalls++
			s.req.Observe(s.req.ToolCall(name, block.Get("input.[command,file_path,pattern].0").Str))
		}
	}
}

// readResults looks for commands that Claude Code's own sandbox could not start,
// which it tells only the model.
func (s *stream) readResults(blocks gjson.Result) {
	for _, output := range blocks.Get("#(is_error==true)#.content").Array() {
		if said, ok := strings.CutPrefix(output.Str, "Exit code 1\nbwrap: "); ok && s.noShell == nil {
			s.noShell = agent.Fail(agent.Failed, "Claude Code's own sandbox cannot start a command: %s", text.Line(said, 200)).
				WithHint(`As root it does not work inside Pear's. Run Pear as another user, or turn one of the two off: agent.sandbox = "off" is Pear's.`)
			s.req.Observe(agent.Activity{Notice: s.noShell.Message + ". " + s.noShell.Hint})
		}
	}
}

func (s *stream) count(message gjson.Result) {
	s.current = strings.Clone(message.Get("id").Str) // A slice of the event would keep all of it in memory.
	if _, seen := s.responses[s.current]; !seen {
		usage := message.Get("usage")
		s.responses[s.current] = response{strings.Clone(message.Get("model").Str), agent.Usage{
			Input: usage.Get("input_tokens").Int(), Output: usage.Get("output_tokens").Int(),
			CacheWrite: usage.Get("cache_creation_input_tokens").Int(), CacheRead: usage.Get("cache_read_input_tokens").Int(),
			APICalls: 1,
		}}
	}
}

func (s *stream) readNotice(event gjson.Result) {
	switch event.Get("subtype").Str {
	case "api_retry":
		delay := (time.Duration(event.Get("retry_delay_ms").Int()) * time.Millisecond).Round(time.Second)
		cause := strings.NewReplacer("_", " ", "unknown", "connection error").Replace(event.Get("error").Str)
		s.req.Observe(agent.Activity{Notice: fmt.Sprintf("%s; Claude Code tries again in %s", cause, delay)})
	case "permission_denied":
		s.req.Observe(agent.Activity{Notice: "Claude Code's permission rules denied a call of " + event.Get("tool_name").Str})
	}
}

// usage prefers the result's totals, which alone are exact. A step that was cut
// short has none, yet has spent money.
func (s *stream) usage() (sum agent.Usage) {
	for _, r := range s.responses {
		sum = sum.Plus(agent.Priced(r.usage, r.model))
	}
	if !s.result.Exists() {
		return sum
	}
	total := agent.Usage{APICalls: sum.APICalls, CostUSD: agent.Dollars(s.result.Get("total_cost_usd"))}
	for _, model := range s.result.Get("modelUsage").Map() {
		total = total.Plus(agent.Usage{
			Input: model.Get("inputTokens").Int(), Output: model.Get("outputTokens").Int(),
			CacheWrite: model.Get("cacheCreationInputTokens").Int(), CacheRead: model.Get("cacheReadInputTokens").Int(),
		})
	}
	return total
}

func (s *stream) outcome() (agent.Result, error) {
	result := agent.Result{Usage: s.usage(), Denied: s.noShell}
	if s.req.BudgetUSD > 0 && s.result.Get(`modelUsage.@values.#(costBasis=="unknown")`).Exists() {
		s.req.Observe(agent.Activity{Notice: "Claude Code does not know this model's price, so the budget is checked against its estimate"})
	}
	if s.result.Get("is_error").Bool() || strings.HasPrefix(s.result.Get("subtype").Str, "error") {
		return result, s.failure()
	}
	if denied := program.Strings(s.result.Get("permission_denials.#.tool_name")); len(denied) > 0 {
		const hint = "Allow the tool: look for deny rules and hooks in .claude/settings.json and ~/.claude/settings.json."
		if len(denied) >= s.toolCalls {
			slices.Sort(denied)
			return result, agent.Fail(agent.Unusable, "Claude Code denied every tool call: %s", strings.Join(slices.Compact(denied), ", ")).WithHint(hint)
		}
		result.Denied = agent.Fail(agent.Failed, "Claude Code's permission rules denied its tool calls").WithHint(hint)
	}
	result.Text = s.req.Answer(s.result.Get("result").Str)
	if structured := s.result.Get("structured_output"); structured.IsObject() {
		result.Text = structured.Raw
	}
	return result, nil
}

func (s *stream) failure() *agent.Error {
	message := cmp.Or(s.result.Get("result").Str, strings.Join(program.Strings(s.result.Get("errors")), "; "), s.result.Get("subtype").Str)
	status := int(s.result.Get("api_error_status").Int())
	switch s.errorKind {
	case "authentication_failed", "oauth_org_not_allowed", "account_on_hold", "verification_required", "cloud_credential_error":
		status = http.StatusUnauthorized
	case "billing_error":
		status = http.StatusPaymentRequired
	case "model_not_found":
		status = http.StatusNotFound
	case "rate_limit":
		status = http.StatusTooManyRequests
	case "server_error", "overloaded":
		status = http.StatusServiceUnavailable
	case "", "unknown":
		if status == 0 && s.result.Get("subtype").Str == "success" {
			return s.withReset(program.Classify(message, login)) // Older versions give no field to go by.
		}
	}
	return s.withReset(agent.Refused(status, message, login))
}

func (s *stream) withReset(err *agent.Error) *agent.Error {
	if !s.resetsAt.IsZero() && (err.Failure == agent.RateLimited || s.errorKind == "") {
		err.Failure, err.RetryAt = agent.RateLimited, s.resetsAt
	}
	return err
}
