package agent

import (
	"sync"
	"time"
)

// Pool holds the agents that a run has found, by their settings. It is safe for concurrent use.
type Pool[Settings comparable] struct {
	New func(Settings) (Agent, error)

	mu     sync.Mutex
	found  map[Settings]Agent
	limits sync.Map // a Limit, by settings and model
}

// Limit is a time before which an agent cannot work.
type Limit struct {
	Until  time.Time
	Why    string
	Outage bool // it cannot be reached, so the time is a guess
}

// NoteLimit remembers a rate limit or an outage of one of an agent's models.
func (p *Pool[Settings]) NoteLimit(settings Settings, model string, limit Limit) {
	p.limits.Store([2]any{settings, model}, limit)
}

// LimitOf returns the latest limit on one of an agent's models, which may have ended.
func (p *Pool[Settings]) LimitOf(settings Settings, model string) Limit {
	noted, _ := p.limits.Load([2]any{settings, model})
	limit, _ := noted.(Limit)
	return limit
}

// Get returns the agent for some settings, and reports whether it was found just now.
func (p *Pool[Settings]) Get(settings Settings) (_ Agent, fresh bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if found, known := p.found[settings]; known {
		return found, false, nil
	}
	found, err := p.New(settings)
	if err != nil {
		return nil, false, err
	}
	if p.found == nil {
		p.found = map[Settings]Agent{}
	}
	p.found[settings] = found
	return found, true, nil
}
