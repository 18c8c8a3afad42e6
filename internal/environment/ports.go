package environment

import "context"

// ports is what a checkout remembers of the user's servers.
type ports struct{}

// preparePorts leaves the checkout with the host's network.
func (e *Environment) preparePorts(context.Context, *Ready) error { return nil }

func (e *Environment) closePorts() {}
