package environment

import "context"

// services is what a checkout remembers of its databases.
type services struct{}

// prepareServices leaves the addresses as they are.
func (e *Environment) prepareServices(context.Context, *Ready) error { return nil }

func (e *Environment) closeServices() {}
