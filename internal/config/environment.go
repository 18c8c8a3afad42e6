package config

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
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
		key, ours := strings.CutPrefix(name, "PEAR_")
		if !ours || value == "" {
			continue
		}
		var err error
		if role, ok := strings.CutPrefix(key, "MODELS_"); ok {
			if c.Models == nil {
				c.Models = map[string]Names{}
			}
			c.Models[strings.ReplaceAll(strings.ToLower(role), "_", "-")] = strings.Split(value, ",")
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

// UseModel makes every role use one model, or one comma-separated list of them.
func (c *Config) UseModel(names string) {
	c.Models = map[string]Names{"default": strings.Split(names, ",")}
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

func assign(setting any, value string) error {
	switch s := setting.(type) {
	case *string:
		*s = value
		return nil
	case encoding.TextUnmarshaler:
		return s.UnmarshalText([]byte(value))
	default:
		return json.Unmarshal([]byte(value), s)
	}
}
