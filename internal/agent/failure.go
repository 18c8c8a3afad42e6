package agent

import (
	"cmp"
	"fmt"
	"net/http"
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
	return Fail(Failed, "the agent timed out after %s", limit).WithHint("Split the task, or raise agent.timeout.")
}

// FellSilent is the error of a step that used up its Request.Idle.
func FellSilent(limit time.Duration) *Error {
	return Fail(Failed, "the agent fell silent for %s", limit).WithHint("If it works that long without a word, raise agent.idle.")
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
	case status == http.StatusTooManyRequests:
		err.Failure = RateLimited
	case status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		err.Failure = Unreachable
	}
	return err
}

// RetryAfter returns the time that a response's Retry-After names, if any.
func RetryAfter(header http.Header) time.Time {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil {
		return time.Now().Add(time.Duration(seconds * float64(time.Second)))
	}
	at, _ := http.ParseTime(value)
	return at
}
