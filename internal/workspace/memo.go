package workspace

import (
	"slices"
	"sync"
)

// memoSize covers the comparisons that one task repeats.
const memoSize = 12

// memo remembers the latest differences between trees, which never change.
type memo struct {
	mu      sync.Mutex
	keys    []Tree
	answers [][]Change
}

// get returns a copy of the answer for key, asking for it if it is not among the latest.
func (m *memo) get(key Tree, ask func() ([]Change, error)) ([]Change, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.Index(m.keys, key); i >= 0 {
		return slices.Clone(m.answers[i]), nil
	}
	answer, err := ask()
	if err != nil {
		return nil, err
	}
	if len(m.keys) == memoSize {
		m.keys, m.answers = slices.Delete(m.keys, 0, 1), slices.Delete(m.answers, 0, 1)
	}
	m.keys, m.answers = append(m.keys, key), append(m.answers, answer)
	return slices.Clone(answer), nil
}
