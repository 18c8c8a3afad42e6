package forge

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/text"
)

// Result is how a check stands.
type Result string

// The results.
const (
	Pending   Result = "pending"
	Passed    Result = "passed" // or skipped
	Failed    Result = "failed"
	Cancelled Result = "cancelled"
	Withheld  Result = "withheld" // it waits for somebody's approval
)

// Check is a check run, a commit status, or a workflow that has no check run to speak for it.
type Check struct {
	Name   string
	Result Result
	// Attempt changes when the check is run again.
	Attempt string
	// Silent says that it is a workflow, which is no longer listed once its jobs speak for it.
	Silent bool

	id      int64  // of a check run
	suite   string // tells apart the checks of one name
	run     string // the workflow run, if it is a job of GitHub Actions
	job     string
	summary string // what the check says of itself
}

// Group names the checks that are run again together.
func (c Check) Group() string { return cmp.Or(c.run, c.Name) }

// OfWorkflow reports whether GitHub Actions runs the check.
func (c Check) OfWorkflow() bool { return c.run != "" }

var jobAddress = regexp.MustCompile(`/actions/runs/(\d+)(?:/jobs?/(\d+))?`)

// Checks lists the latest attempt of each check on a commit.
func (f *Followed) Checks(ctx context.Context, commit string) ([]Check, error) {
	runs, last := f.list(ctx, "/commits/"+commit+"/check-runs", "check_runs")
	if last.err != nil {
		return nil, last.err
	}
	var checks []Check
	for _, run := range runs {
		checks = append(checks, checkOf(run))
	}
	checks = latest(checks)
	statuses, err := f.listIfOffered(ctx, "/commits/"+commit+"/status", "statuses")
	if err != nil {
		return nil, err
	}
	for _, status := range statuses {
		checks = append(checks, Check{
			Name: text.Line(words(status, "context"), 200), Result: resultOf("completed", status.Get("state").Str),
			summary: words(status, "description") + "\n" + words(status, "target_url"),
		})
	}
	workflows, err := f.silentWorkflows(ctx, commit)
	workflows = slices.DeleteFunc(workflows, func(w Check) bool {
		return slices.ContainsFunc(checks, func(c Check) bool { return c.run == w.run && c.Result == w.Result })
	})
	return append(checks, workflows...), err
}

func checkOf(run gjson.Result) Check {
	c := Check{
		Name: text.Line(words(run, "name"), 200), Result: resultOf(run.Get("status").Str, run.Get("conclusion").Str),
		Attempt: run.Get("id").String() + " " + run.Get("completed_at").Str,
		id:      run.Get("id").Int(), suite: run.Get("check_suite.id").String(), job: run.Get("id").String(),
		summary: strings.Join([]string{words(run, "output.title"), words(run, "output.summary"), words(run, "output.text")}, "\n"),
	}
	if job := jobAddress.FindStringSubmatch(run.Get("details_url").Str + " " + run.Get("html_url").Str); job != nil {
		c.run, c.job = job[1], cmp.Or(job[2], c.job)
	}
	return c
}

func resultOf(status, conclusion string) Result {
	switch strings.ToLower(conclusion) {
	case "success", "neutral", "skipped":
		return Passed
	case "failure", "error", "timed_out", "startup_failure":
		return Failed
	case "cancelled", "stale":
		return Cancelled
	case "action_required":
		return Withheld
	}
	if status == "waiting" || status == "action_required" {
		return Withheld
	}
	return Pending
}

// latest drops the earlier attempts of a check, and one that was cancelled to make way for a later one of its name.
func latest(checks []Check) []Check {
	return slices.DeleteFunc(slices.Clone(checks), func(c Check) bool {
		return slices.ContainsFunc(checks, func(later Check) bool {
			if later.Name != c.Name || later.id <= c.id {
				return false
			}
			return later.suite == c.suite || c.Result == Cancelled
		})
	})
}

// silentWorkflows lists what no check run shows: a workflow between two jobs, one that awaits approval, and one that cannot start.
func (f *Followed) silentWorkflows(ctx context.Context, commit string) (checks []Check, err error) {
	runs, err := f.listIfOffered(ctx, "/actions/runs?head_sha="+commit, "workflow_runs")
	for _, run := range runs {
		if sha := run.Get("head_sha").Str; sha != commit {
			continue
		}
		conclusion := run.Get("conclusion").Str
		c := Check{Name: text.Line(words(run, "name"), 200), Result: resultOf(run.Get("status").Str, conclusion), run: run.Get("id").String(), Silent: true}
		if conclusion == "startup_failure" {
			c.summary = "GitHub cannot start the workflow " + words(run, "path") + "."
		} else if c.Result != Pending && c.Result != Withheld {
			continue
		}
		checks = append(checks, c)
	}
	return checks, err
}

// RunAgain asks for a check to be run again, with the others of its group. It reports whether GitHub will.
func (f *Followed) RunAgain(ctx context.Context, c Check) (bool, error) {
	path := fmt.Sprintf("/check-runs/%d/rerequest", c.id)
	switch {
	case c.run != "":
		path = "/actions/runs/" + c.run + "/rerun-failed-jobs"
	case c.id == 0:
		return false, nil
	}
	answer := f.post(ctx, path, map[string]any{})
	if answer.refused() {
		return false, nil
	}
	return answer.err == nil, answer.err
}

// Log returns the end of a check's log, or else what the check says of itself.
// The redactor sees the whole log, since a secret that is cut in two is found no more.
func (f *Followed) Log(ctx context.Context, c Check) (string, error) {
	safe := f.route.ws.Secrets().Safe
	if c.id == 0 {
		return endOfLog(safe(c.summary)), nil
	}
	log := f.get(ctx, "/actions/jobs/"+c.job+"/logs")
	if log.err == nil && strings.TrimSpace(log.body) != "" {
		return endOfLog(safe(text.Newlines(log.body))), nil
	}
	said := c.summary // The log has expired, or the check is another service's.
	notes, err := f.listIfOffered(ctx, fmt.Sprintf("/check-runs/%d/annotations", c.id), "")
	for _, note := range notes {
		said += fmt.Sprintf("\n%s:%d: %s", words(note, "path"), note.Get("start_line").Int(), words(note, "message"))
	}
	return endOfLog(safe(said)), err
}

var timestamp = regexp.MustCompile(`(?m)^\x{FEFF}?\d{4}-\d\d-\d\dT[\d:.]+Z ?`)

// endOfLog keeps the lines that lead up to a log's last error. What follows that is the runner cleaning up.
func endOfLog(log string) string {
	const mostLines, longestLine, room = 150, 1000, 12 << 10
	lines := strings.Split(strings.TrimSpace(timestamp.ReplaceAllString(log, "")), "\n")
	for at, line := range slices.Backward(lines) {
		if strings.HasPrefix(line, "##[error]") {
			lines = lines[:at+1]
			break
		}
	}
	var kept []string
	size := 0
	for _, line := range slices.Backward(lines) {
		line = text.Clip(line, longestLine)
		if size += len(line) + 1; size > room || len(kept) == mostLines {
			break
		}
		kept = append(kept, line)
	}
	slices.Reverse(kept)
	return strings.Join(kept, "\n")
}
