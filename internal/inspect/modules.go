package inspect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"pear/internal/syntax"
)

// name is written either as "a" or as {"name": "a"}.
type name string

func (n *name) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		return json.Unmarshal(data, &struct{ Name *string }{(*string)(n)})
	}
	return json.Unmarshal(data, (*string)(n))
}

func plain(names []name) (list []string) {
	for _, n := range names {
		list = append(list, string(n))
	}
	return list
}

// hasAll demands that everything wanted is among what was found.
func hasAll(holder, noun string, wanted, found []string) (string, error) {
	if missing := slices.DeleteFunc(slices.Clone(wanted), func(want string) bool { return slices.Contains(found, want) }); len(missing) > 0 {
		return fail("%s has no %s %s", holder, noun, strings.Join(missing, ", "))
	}
	return fmt.Sprintf("%s has %s", holder, strings.Join(wanted, ", ")), nil
}

type exportExists struct{ Exports []name }

func (c *exportExists) validate() error { return required("exports", plain(c.Exports)...) }

func (c *exportExists) evaluate(t *target) (string, error) {
	outline, err := t.outline()
	if err != nil {
		return "", err
	}
	return hasAll(t.name, "export", plain(c.Exports), outline.Exports)
}

type importExists struct{ Imports []syntax.Import }

func (c *importExists) validate() error { return required("imports[].module", modules(c.Imports)...) }

func (c *importExists) evaluate(t *target) (string, error) {
	outline, err := t.outline()
	if err != nil {
		return "", err
	}
	detail, err := hasAll(t.name, "import of", modules(c.Imports), modules(outline.Imports))
	for _, want := range c.Imports {
		var names []string
		for _, found := range outline.Imports {
			if found.Module == want.Module {
				names = append(names, found.Names...)
			}
		}
		_, missing := hasAll("the import of "+want.Module, "name", want.Names, names)
		err = cmp.Or(err, missing)
	}
	return detail, err
}

func modules(imports []syntax.Import) (names []string) {
	for _, one := range imports {
		names = append(names, one.Module)
	}
	return names
}

type ipcHandlers struct{ Handlers []name }

func (c *ipcHandlers) validate() error { return required("handlers", plain(c.Handlers)...) }

func (c *ipcHandlers) evaluate(t *target) (string, error) {
	outline, err := t.outline()
	if err != nil {
		return "", err
	}
	var channels []string
	for _, call := range outline.Calls {
		_, method, _ := strings.Cut("."+call.Callee, ".ipcMain.")
		if slices.Contains([]string{"handle", "handleOnce", "on", "once", "addListener"}, method) {
			channels = append(channels, call.Argument)
		}
	}
	return hasAll(t.name, "ipcMain handler for", plain(c.Handlers), channels)
}

type cssSelectors struct {
	Selectors []string
	wanted    []string
}

func (c *cssSelectors) validate() error {
	for _, selector := range c.Selectors {
		standard := syntax.Selectors(selector + "{}")
		if standard == nil {
			return fmt.Errorf("%q is not a selector", selector)
		}
		c.wanted = append(c.wanted, standard...)
	}
	return required("selectors", c.wanted...)
}

func (c *cssSelectors) evaluate(t *target) (string, error) {
	source, err := t.text()
	if err != nil {
		return "", err
	}
	return hasAll(t.name, "rule for", c.wanted, syntax.Selectors(source))
}
