package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pear/internal/syntax"
)

type functionSignature struct {
	Name       string `json:"function_name"`
	Parameters []name // nil accepts any, and an empty list none
	Async      *bool
}

func (c *functionSignature) validate() error {
	return cmp.Or(required("function_name", c.Name), required("parameters", append(plain(c.Parameters), c.Name)...))
}

func (c *functionSignature) evaluate(t *target) (string, error) {
	outline, err := t.outline()
	if err != nil {
		return "", err
	}
	candidates := slices.DeleteFunc(slices.Clone(outline.Declarations), func(d syntax.Declaration) bool {
		return d.Sort != syntax.Function || d.Name != c.Name && d.FullName() != strings.ReplaceAll(c.Name, "::", ".")
	})
	if len(candidates) == 0 {
		return fail("%s has no function %s", t.name, c.Name)
	}
	if at := slices.IndexFunc(candidates, c.fits); at >= 0 {
		return t.name + " has " + describe(candidates[at]), nil
	}
	want := syntax.Declaration{Name: c.Name, Parameters: plain(c.Parameters), Async: c.Async != nil && *c.Async}
	return fail("%s has %s, not %s", t.name, describe(candidates[0]), describe(want))
}

func (c *functionSignature) fits(d syntax.Declaration) bool {
	var want []string
	for _, parameter := range plain(c.Parameters) {
		want = append(want, strings.NewReplacer("...", "", "*", "", "&", "", "mut ", "", "?", "", " ", "").Replace(parameter))
	}
	return (c.Async == nil || *c.Async == d.Async) && (c.Parameters == nil || slices.Equal(want, d.Parameters) ||
		d.Receiver != "" && slices.Equal(want, append([]string{d.Receiver}, d.Parameters...)))
}

func describe(d syntax.Declaration) string {
	signature := fmt.Sprintf("%s(%s)", d.FullName(), strings.Join(d.Parameters, ", "))
	if d.Async {
		return "async " + signature
	}
	return signature
}

type classStructure struct {
	Name                string `json:"class_name"`
	Methods, Properties []name
	Extends             string
}

func (c *classStructure) validate() error { return required("class_name", c.Name) }

func (c *classStructure) evaluate(t *target) (string, error) {
	outline, err := t.outline()
	if err != nil {
		return "", err
	}
	var methods, properties, bases []string
	declared := false
	for _, d := range outline.Declarations {
		if d.Name == c.Name {
			declared = declared || d.Sort == syntax.Type
			for _, base := range d.Bases {
				bases = append(bases, base, base[strings.LastIndexAny(base, ".:")+1:])
			}
		}
		if d.Owner == c.Name && d.Sort == syntax.Function {
			methods = append(methods, d.Name)
		}
		// A field that holds a function is both.
		if d.Owner == c.Name && (d.Sort == syntax.Value || strings.Contains(d.Signature, d.Name+" = ")) {
			properties = append(properties, d.Name)
		}
	}
	if !declared {
		return fail("%s has no class %s", t.name, c.Name)
	}
	base, _, _ := strings.Cut(c.Extends, "<")
	_, noMethod := hasAll(c.Name, "method", plain(c.Methods), methods)
	_, noProperty := hasAll(c.Name, "property", plain(c.Properties), properties)
	_, noBase := hasAll(c.Name, "base", strings.Fields(base), bases)
	return t.name + " has " + c.Name, cmp.Or(noMethod, noProperty, noBase)
}
