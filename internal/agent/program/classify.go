package program

import (
	"regexp"
	"strconv"
	"time"

	"pear/internal/agent"
)

var (
	httpStatus = regexp.MustCompile(`(?i)(?:status|API Error):? \(?([45]\d\d)\b`)
	noCredit   = regexp.MustCompile(`(?i)credit balance|quota exceeded|insufficient_quota|out of credits`)
	noLogin    = regexp.MustCompile(`(?i)missing environment variable|not logged in|(log|sign) in again|invalid api key|authentication required`)
	noModel    = regexp.MustCompile(`(?i)model_not_found|issue with the selected model|model is not supported`)
	usageLimit = regexp.MustCompile(`(?i)(usage|rate|your) limit`)
	connection = regexp.MustCompile(`(?i)connection (failed|error|refused)|unable to connect|disconnected|high demand|overloaded|at capacity|timed out`)
	resetTime  = regexp.MustCompile(`(?i)try again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)`)
)

// Classify reads the error of a program that reports errors in words alone.
// It is never for an answer, which may mention anything.
func Classify(message, login string) *agent.Error {
	status := 0
	switch match := httpStatus.FindStringSubmatch(message); {
	case noCredit.MatchString(message):
		status = 402
	case match != nil:
		status, _ = strconv.Atoi(match[1])
	case noLogin.MatchString(message):
		status = 401
	case noModel.MatchString(message):
		status = 404
	case usageLimit.MatchString(message):
		status = 429
	case connection.MatchString(message):
		status = 503
	}
	err := agent.Refused(status, message, login)
	if err.Failure == agent.RateLimited {
		err.RetryAt = resetOf(message, time.Now())
	}
	return err
}

// resetOf reads a local time, which has a date only if it is not today's.
func resetOf(message string, now time.Time) time.Time {
	match := resetTime.FindStringSubmatch(message)
	if match == nil {
		return time.Time{}
	}
	date := match[1] + match[2]
	if date == "" {
		date = now.Format("Jan 2, 2006")
	}
	at, err := time.ParseInLocation("Jan 2, 2006 3:04 PM", date+" "+match[3], now.Location())
	if err != nil {
		return time.Time{}
	}
	return at.Add(time.Minute) // The seconds were left off.
}
