package event

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"pear/internal/fault"
)

// Gate is a question to a person.
type Gate struct {
	Question string   `json:"question"`
	Choices  []Choice `json:"choices"`
	// File, an absolute path, is what the choices with Edit set open.
	File string `json:"file,omitempty"`
	// Version is the FileVersion of File when the gate was put.
	Version string `json:"version,omitempty"`
	// Unlocks name the changes to tests that wait for the answer, and Task the task that makes them, if one does.
	Task    string   `json:"task,omitempty"`
	Unlocks []string `json:"unlocks,omitempty"`
}

// FileVersion is the same for the same contents.
func FileVersion(contents []byte) string { return fmt.Sprintf("%x", sha256.Sum256(contents)) }

// The choices for a gate's Unlocks: approve all of them, approve the one that the answer's text names, or refuse all.
const (
	Unlock    = "unlock"
	UnlockOne = "unlock-one"
	Refuse    = "refuse"
)

// Choice is one way to answer a gate.
type Choice struct {
	Name string `json:"name"`           // one lower-case word, hyphens allowed
	Help string `json:"help,omitempty"` // what choosing it does
	// Asks is the prompt for the text that goes with the choice, if it takes any.
	Asks     string `json:"asks,omitempty"`
	Optional bool   `json:"optional,omitempty"` // the text may be empty
	// Suggestions are ready-made texts to pick from.
	Suggestions []string `json:"suggestions,omitempty"`
	// Edit has the terminal open the gate's file in $EDITOR before it answers.
	Edit bool `json:"edit,omitempty"`
}

// Answer is a person's reply to a gate.
type Answer struct {
	Choice string `json:"choice"`
	Text   string `json:"text,omitempty"`
}

// Names lists the gate's choices.
func (g Gate) Names() []string {
	names := make([]string, len(g.Choices))
	for i, choice := range g.Choices {
		names[i] = choice.Name
	}
	return names
}

// Check says why an answer does not fit the gate, or returns nil.
func (g Gate) Check(a Answer) error {
	i := slices.Index(g.Names(), a.Choice)
	if i < 0 {
		return fault.New(fault.Input, "%q is not a choice at this gate", a.Choice).Hint("Choose one of: %s.", strings.Join(g.Names(), ", "))
	}
	if c := g.Choices[i]; c.Asks != "" && !c.Optional && strings.TrimSpace(a.Text) == "" {
		return fault.New(fault.Input, "%q needs a text: %s", a.Choice, c.Asks).Hint(`Give it after the choice: %s "…"`, a.Choice)
	}
	if a.Choice == UnlockOne && !slices.Contains(g.Unlocks, a.Text) {
		return fault.New(fault.Input, "no change to %q waits at this gate", a.Text).Hint("Name one of: %s.", strings.Join(g.Unlocks, ", "))
	}
	return nil
}

// Asker puts a gate to a person. It returns ctx's error if that ends first, as
// it does when the gate is answered from somewhere else.
type Asker interface {
	Ask(ctx context.Context, gate Gate) (Answer, error)
}
