package environment

import "context"

// packages is what a checkout remembers of its installed packages.
type packages struct{}

// preparePackages leaves the checkout with the packages that it was filled with.
func (e *Environment) preparePackages(context.Context, *Ready) error { return nil }
