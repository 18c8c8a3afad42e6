package agent

import "sync"

// Pool holds the agents that a run has found, by their settings. It is safe for concurrent use.
type Pool[Settings comparable] struct {
	New func(Settings) (Agent, error)

	mu    sync.Mutex
	found map[Settings]Agent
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
