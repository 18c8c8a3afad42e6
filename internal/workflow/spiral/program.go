package spiral

import (
	"context"
	"fmt"
	"strings"

	"pear/internal/checkout"
	"pear/internal/engine"
	"pear/internal/environment"
	"pear/internal/process"
	"pear/internal/text"
)

// setUp runs the set-up command in the run's checkout, and says how it failed, if it did.
// What it writes, such as a lock file, joins the run's work.
func setUp(ctx context.Context, r *engine.Run, command string) (problem string, err error) {
	if command == "" {
		return "", nil
	}
	r.Busy("Running " + text.Line(command, 80))
	defer r.Busy("")
	left, _, err := r.Work.Edit(ctx, nil, func(_ *checkout.Private, ready environment.Ready) error {
		limit := r.Config.Tests.Timeout.Duration
		site := ready.Site
		site.Args, site.Timeout = process.Shell(command), limit
		output, result, err := process.Capture(ctx, site)
		if err == nil && !result.OK() {
			problem = strings.TrimSpace(fmt.Sprintf("`%s` %s\n%s", command, result.Ending(limit), text.Clip(text.Clean(output), 2000)))
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return problem, r.Work.Set(ctx, left)
}
