package event

import (
	"context"
	"sync"
)

// Controls lets a person steer a run between its steps. The zero value is ready.
type Controls struct {
	mu       sync.Mutex
	resumed  chan struct{} // not nil while paused
	guidance []string
}

// TogglePause holds back the next step or lets it go, and reports whether the
// run is now paused.
func (c *Controls) TogglePause() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.resumed == nil {
		c.resumed = make(chan struct{})
		return true
	}
	close(c.resumed)
	c.resumed = nil
	return false
}

// Guide adds a person's words to the next step's prompt.
func (c *Controls) Guide(words string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.guidance = append(c.guidance, words)
}

// Wait waits out a pause.
func (c *Controls) Wait(ctx context.Context) error {
	c.mu.Lock()
	resumed := c.resumed
	c.mu.Unlock()
	if resumed != nil {
		select {
		case <-resumed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Guidance takes what the person has said since it was last called.
func (c *Controls) Guidance() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	guidance := c.guidance
	c.guidance = nil
	return guidance
}

// Paused reports whether the next step is held back.
func (c *Controls) Paused() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.resumed != nil
}
