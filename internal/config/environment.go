package config

import (
	"encoding"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"pear/internal/fault"
)

// overlayEnvironment applies PEAR_SECTION_KEY variables, and the short forms
// PEAR_AGENT and PEAR_MODEL.
func (c *Config) overlayEnvironment(environ []string) error {
	settings := c.settings()
	settings["AGENT"] = settings["AGENT_NAME"]
	// Sorted, PEAR_MODELS_ROLE refines PEAR_MODEL rather than being cleared by it.
	for _, variable := range slices.Sorted(slices.Values(environ)) {
		name, value, _ := strings.Cut(variable, "=")
		value = strings.TrimSpace(value)
		key, ours := strings.CutPrefix(name, "PEAR_")
		if !ours || value == "" {
			continue
		}
		var err error
		if role, ok := strings.CutPrefix(key, "MODELS_"); ok {
			if c.Models == nil {
				c.Models = map[string]Names{}
			}
			c.Models[roleName(role)] = splitNames(value)
		} else if key == "MODEL" {
			c.UseModel(value)
		} else if setting, ok := settings[key]; ok {
			if err = assign(setting, value); err == nil {
				err = c.Validate()
			}
		}
		if err != nil {
			return fault.New(fault.Input, "%s=%s: %w", name, value, err).Hint("Correct the variable, or unset it.")
		}
	}
	return nil
}

// settings maps SECTION_KEY to a pointer to that setting.
func (c *Config) settings() map[string]any {
	settings := map[string]any{}
	for section, values := range reflect.ValueOf(c).Elem().Fields() {
		if values.Kind() != reflect.Struct {
			continue
		}
		for key, value := range values.Fields() {
			settings[strings.ToUpper(section.Tag.Get("toml")+"_"+key.Tag.Get("toml"))] = value.Addr().Interface()
		}
	}
	return settings
}

func assign(setting any, value string) (err error) {
	switch s := setting.(type) {
	case *string:
		*s = value
	case encoding.TextUnmarshaler:
		return s.UnmarshalText([]byte(value))
	case *bool:
		if *s, err = strconv.ParseBool(value); err != nil {
			return errors.New("it must be true or false")
		}
	case *int, *float64:
		if json.Unmarshal([]byte(value), s) != nil {
			return errors.New("it must be a number such as 3, with a decimal point only in an amount")
		}
	default:
		if json.Unmarshal([]byte(value), s) != nil {
			return errors.New(`it must be a JSON list, such as ["a", "b"]`)
		}
	}
	return nil
}
