package plan

import (
	"errors"
	"fmt"

	"pear/internal/approval"
	"pear/internal/fault"
	"pear/internal/text"
)

// UnreadUnlock is the value of an Unlock line, and why it could not be read.
type UnreadUnlock struct {
	Value string
	Err   error
}

func (e *entry) takeUnlock(value string, set approval.Set, err error) {
	if err != nil {
		e.Unread = append(e.Unread, UnreadUnlock{value, err})
	}
	e.Unlock = append(e.Unlock, set...)
}

// VetUnlocks returns a sentence on each Unlock line of a task that is prose. An empty or broken pattern is an error.
func (t Task) VetUnlocks() (doubts []string, err error) {
	for _, unread := range t.Unread {
		if !errors.Is(unread.Err, approval.ErrProse) {
			return nil, fault.New(fault.Input, "cannot unlock %v", unread.Err).Hint(approval.Hint)
		}
		doubts = append(doubts, fmt.Sprintf("%q unlocks nothing: %v.", "Unlock: "+text.Line(unread.Value, 200), unread.Err))
	}
	return doubts, nil
}

func (r *reading) vetUnlocks(f file) error {
	for _, e := range r.entries {
		if e.Done {
			continue
		}
		doubts, err := e.VetUnlocks()
		if err != nil {
			return f.errorAt(e.line, "%v", err).Hint(approval.Hint)
		}
		for _, doubt := range doubts {
			r.Doubts = append(r.Doubts, "In task "+e.ID+", "+doubt)
		}
	}
	return nil
}
