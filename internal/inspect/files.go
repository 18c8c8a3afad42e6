package inspect

import (
	"cmp"
	"fmt"
	"strings"
)

type fileExists struct{ Type string }

func (c *fileExists) validate() (err error) {
	c.Type, err = choice("type", c.Type, "file", "directory")
	return err
}

func (c *fileExists) evaluate(t *target) (string, error) {
	if t.info.IsDir() != (c.Type == "directory") {
		return fail("%s is not a %s", t.name, c.Type)
	}
	return fmt.Sprintf("%s is a %s", t.name, c.Type), nil
}

type fileContains struct {
	Match, Content, Flags string
	pattern               *pattern
}

func (c *fileContains) validate() (err error) {
	if c.Match, err = choice("match", c.Match, "literal", "regex"); c.Match == "regex" {
		c.pattern, err = compile(c.Content, c.Flags)
	}
	return cmp.Or(required("content", c.Content), err)
}

func (c *fileContains) evaluate(t *target) (string, error) {
	if c.pattern != nil {
		return (&patternMatch{Operator: "present", pattern: c.pattern}).evaluate(t)
	}
	source, err := t.text()
	if err != nil {
		return "", err
	}
	before, _, found := strings.Cut(unixLines(source), unixLines(c.Content))
	if !found {
		return fail("%s does not contain %q", t.name, c.Content)
	}
	return fmt.Sprintf("%s:%d contains it", t.name, 1+strings.Count(before, "\n")), nil
}

type patternMatch struct {
	Pattern, Operator, Flags string
	pattern                  *pattern
}

func (c *patternMatch) validate() (err error) {
	if c.Operator, err = choice("operator", c.Operator, "present", "absent"); err == nil {
		c.pattern, err = compile(c.Pattern, c.Flags)
	}
	return cmp.Or(required("pattern", c.Pattern), err)
}

func (c *patternMatch) evaluate(t *target) (string, error) {
	source, err := t.text()
	if err != nil {
		return "", err
	}
	line, err := c.pattern.find(source)
	if err == nil && line == 0 && strings.Contains(source, "\r\n") {
		line, err = c.pattern.find(unixLines(source))
	}
	detail := fmt.Sprintf("%s:%d matches %s", t.name, line, c.pattern)
	if line == 0 {
		detail = fmt.Sprintf("nothing in %s matches %s", t.name, c.pattern)
	}
	if err == nil && (line > 0) != (c.Operator == "present") {
		err = failure(detail)
	}
	return detail, err
}

func unixLines(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }
