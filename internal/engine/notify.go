package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"pear/internal/process"
	"pear/internal/report"
	"pear/internal/text"
)

// notify tells the configured command and webhook that the run ended or waits.
// Their failures are warnings: they change nothing about the work.
func (r *Run) notify(ctx context.Context) {
	to := r.Config.Notify
	if to.Command == "" && to.Webhook == "" {
		return
	}
	summary, err := Report(ctx, r.Store, r.record)
	if err != nil {
		r.Warn("No notification was sent: %v", err)
		return
	}
	// Chat services show the field named text.
	document, _ := json.Marshal(struct {
		report.Report
		Text string `json:"text"`
	}{summary, fmt.Sprintf("Pear: %s %q is %s\n", summary.Workflow, summary.Title, summary.Status) + text.Unlinked(summary.Body(report.Screen))})
	document = []byte(r.keys.Redact(string(document)))
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	if to.Command != "" {
		output, result, err := process.Capture(ctx, process.Command{
			Args: process.Shell(to.Command), Dir: r.Workspace.Root, Stdin: bytes.NewReader(document),
			Env: append(process.Environ(), "PEAR_RUN="+r.ID, "PEAR_STATUS="+string(summary.Status)),
		})
		if err != nil || !result.OK() {
			r.Warn("The notify command failed: %s", text.Line(output, 200))
		}
	}
	if to.Webhook != "" {
		if err := post(ctx, to.Webhook, document); err != nil {
			r.Warn("The webhook failed: %v", err)
		}
	}
}

func post(ctx context.Context, address string, document []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(document))
	if err != nil {
		return errors.New("its address is not a URL")
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return errors.Unwrap(err) // Without the address, which is often a secret.
	}
	response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return errors.New(response.Status)
	}
	return nil
}
