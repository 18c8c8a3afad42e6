package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/report/notice"
	"pear/internal/text"
	"pear/internal/workspace"
)

// This file gives pear check and pear review the parts Do and Look at.

// noticesOf reads the change that a judgement is on.
func noticesOf(ctx context.Context, ws *workspace.Workspace, j referee.Judgement) (report.Notices, error) {
	if j.Record == nil {
		return report.Notices{}, nil
	}
	return notice.Read(ctx, ws, notice.Change{Base: j.Record.Claim.Base, Head: j.Record.Claim.Head})
}

// withWarnings completes Look at for JSON. A terminal has the judgement's warnings already, each with its way forward.
func withWarnings(notices report.Notices, j referee.Judgement) report.Notices {
	var warned report.Notices
	for _, warning := range j.Warnings {
		warned.LookAt = append(warned.LookAt, notice.OfWarning(warning))
	}
	notices.Add(warned)
	notice.Sort(notices.LookAt)
	return notices
}

// showJudgement prints a command's outcome after its notices. In GitHub Actions, the job's summary gets both too.
func (a *app) showJudgement(command string, j referee.Judgement, notices report.Notices, show func(io.Writer)) {
	showAll := func(w io.Writer) {
		markdown, cut := notices.Markdown(report.Screen)
		if cut {
			markdown += "\n--json leaves nothing out.\n"
		}
		if markdown != "" {
			fmt.Fprintln(w, text.Clean(markdown))
		}
		show(w)
	}
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		reportToGitHub(a.human(), command, j, notices, showAll)
		return
	}
	showAll(a.human())
}
