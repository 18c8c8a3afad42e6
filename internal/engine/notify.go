package engine

import (
	"bytes"
	"cmp"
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

// notifyAndKeep is notify for a run whose state is saved, so that its warnings are saved too.
func (r *Run) notifyAndKeep(ctx context.Context) error {
	before := len(r.warnings.all().Passing)
	r.notify(ctx)
	if len(r.warnings.all().Passing) == before {
		return nil
	}
	return r.save(ctx)
}

// notify tells the configured command and webhook that the run ended or waits.
// Their failures are warnings: they change nothing about the work.
func (r *Run) notify(ctx context.Context) {
	to := r.Config.Notify
	if to.Command == "" && to.Webhook == "" {
		return
	}
	summary, err := Report(ctx, r.Store, r.record)
	if err != nil {
		r.WarnInPassing("No notification was sent: %v", err)
		return
	}
	message := r.keys.Redact(fmt.Sprintf("Pear: %s %q is %s\n", summary.Workflow, summary.Title, summary.Status) + text.Unlinked(summary.Body(report.Screen)))
	document, _ := json.Marshal(struct {
		report.Report
		Text string `json:"text"`
	}{summary, message})
	document = []byte(r.keys.Redact(string(document)))
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	if to.Command != "" {
		output, result, err := process.Capture(ctx, process.Command{
			Args: process.Shell(to.Command), Dir: r.Workspace.Root, Stdin: bytes.NewReader(document),
			Env: append(process.Environ(), "PEAR_RUN="+r.ID, "PEAR_STATUS="+string(summary.Status)),
		})
		if err != nil || !result.OK() {
			r.WarnInPassing("The notify command failed: %s", text.Line(output, 200))
		}
	}
	if to.Webhook != "" {
		if err := deliver(ctx, to.Webhook, document, message); err != nil {
			r.WarnInPassing("The webhook failed: %v", err)
		}
	}
}

// deliver posts the whole report. Some chat services refuse all but their own
// fields, so after a 400 the message goes alone, in each shape that they take.
func deliver(ctx context.Context, address string, document []byte, message string) error {
	const longest = 1900 // Discord takes 2,000 characters.
	message = text.Shorten(message, longest)
	asText, _ := json.Marshal(map[string]string{"text": message})
	asContent, _ := json.Marshal(map[string]any{"content": message, "allowed_mentions": map[string]any{"parse": []string{}}})
	var first error
	for _, body := range [][]byte{document, asText, asContent} {
		status, err := post(ctx, address, body)
		if err == nil {
			return nil
		} else if first = cmp.Or(first, err); status != http.StatusBadRequest {
			break
		}
	}
	return first
}

func post(ctx context.Context, address string, document []byte) (status int, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(document))
	if err != nil {
		return 0, errors.New("its address is not a URL")
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, errors.Unwrap(err) // Without the address, which is often a secret.
	}
	response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return response.StatusCode, errors.New(response.Status)
	}
	return response.StatusCode, nil
}
