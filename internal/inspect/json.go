package inspect

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pear/internal/text"
)

type jsonProperty struct {
	Path, Operator, Flags string
	Value                 json.RawMessage // nil if absent, which null is not
	want                  any
	pattern               *pattern
}

func (c *jsonProperty) validate() (err error) {
	if c.Operator == "" && c.Value != nil {
		c.Operator = "equals"
	}
	c.Operator, err = choice("operator", c.Operator, "exists", "equals", "contains", "matches")
	if err = cmp.Or(required("path", c.Path), err); err != nil || c.Operator == "exists" {
		return err
	}
	if json.Unmarshal(c.Value, &c.want) != nil || c.Operator != "equals" && c.want == "" {
		return required("value")
	}
	if source, ok := c.want.(string); c.Operator == "matches" && ok {
		c.pattern, err = compile(source, c.Flags)
	} else if c.Operator == "matches" {
		err = errors.New(`"value" must be a pattern`)
	}
	return err
}

// relaxed finds the comments and trailing commas that files such as tsconfig.json hold, passing over strings.
var relaxed = regexp.MustCompile(`("(?:\\.|[^"\\])*")|//.*|(?s:/\*.*?\*/)|,(\s*[\]}])`)

func (c *jsonProperty) evaluate(t *target) (string, error) {
	source, err := t.text()
	if err != nil {
		return "", err
	}
	if strings.Contains(t.name, "sconfig") || strings.HasSuffix(t.name, ".jsonc") || strings.Contains(t.name, ".vscode/") {
		// The second pass takes the commas that a comment kept from their bracket.
		source = relaxed.ReplaceAllString(relaxed.ReplaceAllString(source, "$1$2"), "$1$2")
	}
	var document any
	if err := json.Unmarshal([]byte(source), &document); err != nil {
		return fail("%s is not JSON: %v", t.name, err)
	}
	value, found := lookUp(document, c.Path)
	if !found {
		return fail("%s has no %s", t.name, c.Path)
	}
	shown, _ := json.Marshal(value) // It came from JSON.
	detail := fmt.Sprintf("%s is %s", c.Path, text.Line(string(shown), 200))
	holds, err := c.holds(value)
	if err == nil && !holds {
		return fail("%s, but the assertion is: %s %s", detail, c.Operator, c.Value)
	}
	return detail, err
}

func (c *jsonProperty) holds(value any) (bool, error) {
	equal := func(v any) bool { return reflect.DeepEqual(v, c.want) }
	if c.Operator == "exists" || c.Operator == "equals" {
		return c.Operator == "exists" || equal(value), nil
	}
	part, isText := c.want.(string)
	switch value := value.(type) {
	case []any:
		return c.pattern == nil && slices.ContainsFunc(value, equal), nil
	case map[string]any:
		_, found := value[part]
		return c.pattern == nil && isText && found, nil
	case string:
		if c.pattern != nil {
			line, err := c.pattern.find(value)
			return line > 0, err
		}
		return isText && strings.Contains(value, part), nil
	}
	return false, nil
}

// lookUp follows a dotted path. A key may hold dots itself, as "lodash.merge" does.
func lookUp(value any, path string) (any, bool) {
	children, _ := value.(map[string]any)
	if list, ok := value.([]any); ok {
		children = map[string]any{}
		for at, item := range list {
			children[strconv.Itoa(at)] = item
		}
	}
	for _, key := range slices.Sorted(maps.Keys(children)) {
		if key == path {
			return children[key], true
		} else if rest, ok := strings.CutPrefix(path, key+"."); ok {
			if found, ok := lookUp(children[key], rest); ok {
				return found, true
			}
		}
	}
	return nil, false
}
