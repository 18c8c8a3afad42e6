package pair

import (
	"errors"
	"fmt"
	"slices"

	"pear/internal/testrun"
)

// Outline is the feature cut into units, with the tests that will prove each.
type Outline struct {
	Units  []UnitSpec `json:"units" toml:"unit" jsonschema:"in the order to implement them, dependencies first"`
	Tests  []TestCase `json:"tests" toml:"test"`
	Manual []string   `json:"manual_checks,omitempty" toml:"manual_checks" jsonschema:"what a person should try by hand at the end, which tests cannot show"`
}

// UnitSpec is a piece of the feature that is implemented in one step.
type UnitSpec struct {
	Name        string   `json:"name" toml:"name"`
	Description string   `json:"description" toml:"description"`
	Symbols     []string `json:"symbols,omitempty" toml:"symbols" jsonschema:"the stubbed functions and methods that it implements"`
	DependsOn   []string `json:"depends_on,omitempty" toml:"depends_on" jsonschema:"the names of the units that it calls"`
}

// TestCase is a test before it has a body.
type TestCase struct {
	Name      string `json:"name" toml:"name" jsonschema:"a few plain words, unique"`
	Unit      string `json:"unit" toml:"unit" jsonschema:"the name of the unit that makes it pass"`
	Behaviour string `json:"behaviour" toml:"behaviour" jsonschema:"what it checks, with example values"`
	Reason    string `json:"suggested_because,omitempty" toml:"suggested_because,omitempty" jsonschema:"only for a case that the person did not describe: why it is worth having"`
}

// Validate says what is wrong with an outline, from a planner or a person's editor.
func (o *Outline) Validate() error {
	if len(o.Units) == 0 || len(o.Tests) == 0 {
		return errors.New("there must be at least one unit and one test")
	}
	for i, u := range o.Units {
		if testrun.NameKey(u.Name) == "" || o.unit(u.Name) != i {
			return fmt.Errorf("every unit needs a name of its own, and %q is not one", u.Name)
		}
		for _, name := range u.DependsOn {
			if o.unit(name) < 0 {
				return fmt.Errorf("unit %q depends on %q, which is not a unit", u.Name, name)
			}
		}
	}
	for i, c := range o.Tests {
		if testrun.NameKey(c.Name) == "" || o.test(c.Name) != i {
			return fmt.Errorf("every test needs a name of its own, and %q is not one", c.Name)
		}
		if o.unit(c.Unit) < 0 {
			return fmt.Errorf("test %q belongs to %q, which is not a unit", c.Name, c.Unit)
		}
	}
	if len(o.ordered()) < len(o.Units) {
		return errors.New("the units' dependencies form a cycle")
	}
	return nil
}

// ordered returns the units in their given order, moved only as dependencies
// demand. It leaves out those in a cycle.
func (o *Outline) ordered() (order []UnitSpec) {
	placed := map[string]bool{}
	for {
		i := slices.IndexFunc(o.Units, func(u UnitSpec) bool {
			return !placed[testrun.NameKey(u.Name)] && !slices.ContainsFunc(u.DependsOn, func(name string) bool { return !placed[testrun.NameKey(name)] })
		})
		if i < 0 {
			return order
		}
		order, placed[testrun.NameKey(o.Units[i].Name)] = append(order, o.Units[i]), true
	}
}

// unit and test return the position of a name, however it is spelt, or -1.
func (o *Outline) unit(name string) int {
	return slices.IndexFunc(o.Units, func(u UnitSpec) bool { return testrun.NameKey(u.Name) == testrun.NameKey(name) })
}

func (o *Outline) test(name string) int {
	return slices.IndexFunc(o.Tests, func(c TestCase) bool { return testrun.NameKey(c.Name) == testrun.NameKey(name) })
}

func (o *Outline) casesOf(unit string) []TestCase {
	return slices.DeleteFunc(slices.Clone(o.Tests), func(c TestCase) bool { return testrun.NameKey(c.Unit) != testrun.NameKey(unit) })
}

func (o *Outline) unitNames() (names []string) {
	for _, u := range o.Units {
		names = append(names, u.Name)
	}
	return names
}

func (o *Outline) testNames() (names []string) {
	for _, c := range o.Tests {
		names = append(names, c.Name)
	}
	return names
}
