package step

import (
	"time"

	"github.com/cenkalti/backoff/v5"

	"pear/internal/agent"
)

const (
	maxReconnects = 5  // in a row, which takes about half a minute
	maxRestarts   = 10 // of one step, by an agent that cannot go on from the turn that failed
	longestPause  = 10 * time.Minute
	longWait      = 2 * time.Minute // beyond it, the fallback takes over
	longestLimit  = 6 * time.Hour   // for one that names no end; a subscription's lasts five
)

// retries decides how long one agent pauses after each failure within a step.
type retries struct {
	restarts int

	// Since the agent last worked:
	pauses     *backoff.ExponentialBackOff
	reconnects int
	waited     time.Duration // for limits that named no end
}

// after returns the pause before the next try, and whether there is to be one.
// Failures with work between them are no outage, so work starts the count again.
func (r *retries) after(failed *agent.Error, worked, hasFallback bool) (pause time.Duration, again bool) {
	if worked && failed.Resume == nil && failed.Failure == agent.Unreachable {
		r.restarts++
	}
	// An agent that starts again may do the same work each time, and pay for it.
	if r.pauses == nil || worked && r.restarts <= maxRestarts {
		r.pauses = &backoff.ExponentialBackOff{InitialInterval: time.Second, RandomizationFactor: 0.2, Multiplier: 2, MaxInterval: longestPause}
		r.reconnects, r.waited = 0, 0
	}
	pause = r.pauses.NextBackOff()
	asked := time.Until(failed.RetryAt)
	switch failed.Failure {
	case agent.RateLimited:
		if asked > 0 {
			return max(pause, asked), true
		}
		if r.waited > longWait && hasFallback {
			pause = longestPause
		}
		again = r.waited < longestLimit
		r.waited += pause
		return pause, again
	case agent.Unreachable:
		if r.reconnects == maxReconnects {
			return longestPause, hasFallback
		}
		r.reconnects++
		return min(max(pause, asked), longestPause), true
	}
	return 0, false
}
