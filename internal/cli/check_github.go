package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/text"
)

// reportToGitHub has a command's judgement shown in the log of a GitHub Actions job,
// with an annotation for each finding, and adds it to the job's summary.
func reportToGitHub(w io.Writer, command string, j referee.Judgement, notices report.Notices, show func(io.Writer)) {
	// What a test printed must not be taken for a workflow command.
	resume := rand.Text()
	fmt.Fprintf(w, "::stop-commands::%s\n", resume)
	show(w)
	if j.Approval != "" {
		fmt.Fprintln(w, approvalHint(j.Approval))
	}
	fmt.Fprintf(w, "::%s::\n", resume)
	warnings := slices.Concat(j.Survivors, j.Warnings)
	if summaryPath := os.Getenv("GITHUB_STEP_SUMMARY"); summaryPath != "" {
		if err := appendFile(summaryPath, jobSummary(command, j)+noticesSummary(notices)); err != nil {
			warnings = slices.Insert(warnings, 0, referee.Finding{Check: "summary", Message: "cannot write the job summary: " + err.Error()})
		}
	}
	for _, finding := range withinLimit(j.Findings) {
		annotate(w, command, "error", finding)
	}
	for _, finding := range withinLimit(warnings) {
		annotate(w, command, "warning", finding)
	}
}

// withinLimit fits findings into the ten annotations of a level that GitHub
// shows for a step. If there are more, the last lists the rest.
func withinLimit(findings []referee.Finding) []referee.Finding {
	const shown = 10
	if len(findings) <= shown {
		return findings
	}
	rest := findings[shown-1:]
	message := fmt.Sprintf("%d more, which this step's log gives in full:", len(rest))
	for _, finding := range rest[:min(len(rest), 20)] {
		summary, _, _ := strings.Cut(finding.String(), "\n")
		message += "\n" + text.Line(summary, 150)
	}
	return append(slices.Clone(findings[:shown-1]), referee.Finding{Check: "more", Message: message})
}

func approvalHint(code string) string {
	return "To approve these changes to tests, a maintainer adds the label " + code + ", which the job passes to --approve. The approval ends if one of these test files changes again."
}

func annotate(w io.Writer, command, level string, f referee.Finding) {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	properties := "title=" + property.Replace(command+": "+f.Check)
	if f.Path != "" && f.Path != "." {
		properties += fmt.Sprintf(",file=%s,line=%d", property.Replace(text.Clean(f.Path)), max(f.Line, 1))
	}
	message := strings.TrimSpace(f.Message + "\n" + f.Fix + "\n" + text.Clip(f.Detail, 1000))
	fmt.Fprintf(w, "::%s %s::%s\n", level, properties, data.Replace(text.Clean(message)))
}

// summaryFindings keeps a job summary well under GitHub's limit of 1 MiB.
const summaryFindings = 50

func jobSummary(command string, j referee.Judgement) string {
	var b strings.Builder
	fmt.Fprintf(&b, "## %s\n\n**%s**\n", command, verdictLine(j))
	if j.Approval != "" {
		fmt.Fprintf(&b, "\n%s\n", approvalHint("`"+j.Approval+"`"))
	}
	if len(j.TestChanges) > 0 {
		b.WriteString("\n### Existing tests that were touched\n\n")
	}
	for _, change := range j.TestChanges[:min(len(j.TestChanges), 10*summaryFindings)] {
		fmt.Fprintf(&b, "- %s\n", text.Inline(text.Line(change.String(), 300)))
	}
	for _, group := range []struct {
		title    string
		findings []referee.Finding
	}{{"Findings", j.Findings}, {"Mutants that no test noticed", j.Survivors}, {"Warnings", j.Warnings}} {
		if len(group.findings) > 0 {
			fmt.Fprintf(&b, "\n### %s\n", group.title)
		}
		for _, f := range group.findings[:min(len(group.findings), summaryFindings)] {
			summary, _, _ := strings.Cut(f.String(), "\n")
			fmt.Fprintf(&b, "\n**%s**\n%s\n", text.Inline(summary), text.Inline(f.Fix))
			if f.Detail != "" {
				fmt.Fprintf(&b, "\n%s\n", text.Fence(map[string]string{"mutation": "diff"}[f.Check], text.Clean(f.Detail)))
			}
		}
		if more := len(group.findings) - summaryFindings; more > 0 {
			fmt.Fprintf(&b, "\n… and %d more.\n", more)
		}
	}
	return b.String()
}

func noticesSummary(notices report.Notices) string {
	markdown, _ := notices.Markdown(report.Pull)
	return text.Clip(strings.ReplaceAll(markdown, "\n## ", "\n### "), 200<<10)
}

func appendFile(path, contents string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(contents)
	return errors.Join(err, file.Close())
}
