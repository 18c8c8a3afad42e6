package packages

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
)

// Status is what pear doctor says of one folder's packages.
type Status struct {
	Detail string
	Hint   string // set if a person should see to it
}

// Describe says what Pear does about a tree's packages.
func (c *Catalog) Describe(ctx context.Context, request Request) (statuses []Status, err error) {
	p, err := c.newPlanner(ctx, request)
	if err != nil {
		return nil, err
	}
	for _, e := range ecosystems() {
		dirs, ofSuites := p.roots(e)
		for _, dir := range dirs {
			in := p.survey(ctx, e, dir)
			s, err := p.situationOf(ctx, in, slices.Contains(ofSuites, dir))
			if err != nil {
				return nil, err
			}
			if !s.empty && (s.tested || s.usersHave) {
				statuses = append(statuses, in.status(s.reason()))
			}
		}
	}
	return statuses, nil
}

func (in *install) status(why string) Status {
	name := in.root.manager.name
	status := Status{Detail: fmt.Sprintf("tests get copies of yours; if the dependencies change, %s installs from %s", name, in.root.source())}
	if why != "" {
		status.Detail = fmt.Sprintf("%s installs from %s, since %s", name, in.root.source(), why)
	}
	if name == "pip" {
		name = in.interpreter()
	}
	if _, err := exec.LookPath(name); err != nil {
		status.Hint = name + " is not on PATH. Install it, or work that needs an install is at best unproven."
	}
	return status
}
