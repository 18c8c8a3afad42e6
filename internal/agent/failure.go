package agent

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"pear/internal/text"
)

// Fail formats the error of a failed step.
func Fail(failure Failure, format string, args ...any) *Error {
	return &Error{Failure: failure, Message: fmt.Sprintf(format, args...)}
}

// WithHint adds the step that a person should take next.
func (e *Error) WithHint(hint string) *Error {
	e.Hint = hint
	return e
}

// TimedOut is the error of a step that used up its Request.Timeout.
func TimedOut(limit time.Duration) *Error {
	return Fail(Failed, "the agent timed out after %s", limit).WithHint("Split the task, or raise agent.timeout in .pear/config.toml.")
}

// FellSilent is the error of a step that used up its Request.Idle.
func FellSilent(limit time.Duration) *Error {
	return Fail(Failed, "the agent fell silent for %s", limit).WithHint("If the agent needs that long between outputs, raise agent.idle in .pear/config.toml.")
}

// Refused classifies a model API's answer by its HTTP status. login says how
// to give the back end credentials.
func Refused(status int, message, login string) *Error {
	err := &Error{Message: cmp.Or(text.Line(message, 500), "the agent failed, and did not say why")}
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		err.Failure, err.Hint = Unusable, login
	case status == http.StatusPaymentRequired:
		err.Failure, err.Hint = Unusable, "Add credit to the account, or use another login."
	case status == http.StatusNotFound:
		err.Failure, err.Hint = Unusable, "Check the model's name (--model, or [models]) and agent.base_url."
	case status == http.StatusTooManyRequests && overAllowance(message):
		err.Hint = "Lower limits.context_tokens, or have the account's rate limit raised."
	case status == http.StatusTooManyRequests:
		err.Failure = RateLimited
	case status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		err.Failure = Unreachable
	}
	return err
}

// WithHeader adds what a response's header says of trying again.
func (e *Error) WithHeader(header http.Header) *Error {
	after := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(after, 64); err == nil {
		e.RetryAt = time.Now().Add(time.Duration(seconds * float64(time.Second)))
	} else if e.RetryAt, err = http.ParseTime(after); err != nil && e.Failure == RateLimited && header.Get("X-Should-Retry") == "false" {
		e.Failure, e.Hint = Unusable, "The server says that waiting will not lift this limit. Raise the limit with your provider, or use another login."
	}
	return e
}

var allowance = regexp.MustCompile(`(?i)limit:? (\d+), (?:used:? \d+, )?requested:? ~?(\d+)`)

// overAllowance reports whether one request asked for more than a rate limit ever allows.
func overAllowance(message string) bool {
	match := allowance.FindStringSubmatch(message)
	if match == nil {
		return false
	}
	limit, _ := strconv.Atoi(match[1])
	requested, _ := strconv.Atoi(match[2])
	return requested > limit
}
