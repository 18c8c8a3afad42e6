package workspace

import (
	"slices"
	"sync"
)

// memo remembers git's latest answers about trees, which never change.
type memo[T any] struct {
	mu      sync.Mutex
	keys    []Tree
	answers [][]T
}

// get returns a copy of the answer for key, asking for it if it is not among the last few.
func (m *memo[T]) get(key Tree, few int, ask func() ([]T, error)) ([]T, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.Index(m.keys, key); i >= 0 {
		return slices.Clone(m.answers[i]), nil
	}
	answer, err := ask()
	if err != nil {
		return nil, err
	}
	if len(m.keys) == few {
		m.keys, m.answers = slices.Delete(m.keys, 0, 1), slices.Delete(m.answers, 0, 1)
	}
	m.keys, m.answers = append(m.keys, key), append(m.answers, answer)
	return slices.Clone(answer), nil
}
