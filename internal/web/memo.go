package web

import "sync"

// memoSize is how many answers a memo holds before it starts afresh.
const memoSize = 500

// memo saves an open page, which is drawn several times a second, from working out the same thing again.
type memo[K comparable, V any] struct {
	mu    sync.Mutex
	known map[K]V
}

// get returns what compute gave for a key. It remembers no error.
func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if value, known := m.known[key]; known {
		return value, nil
	}
	value, err := compute()
	if err != nil {
		return value, err
	}
	if m.known == nil || len(m.known) == memoSize {
		m.known = map[K]V{}
	}
	m.known[key] = value
	return value, nil
}
