package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"pear/internal/fault"
	"pear/internal/text"
)

var indentation = regexp.MustCompile(`\n([ \t]+)`)

func (a Agent) events() []string {
	return slices.DeleteFunc([]string{a.start, a.prompt, a.stop}, func(name string) bool { return name == "" })
}

// Install has one of the agent's files run a program, given as a shell word, as
// the hook. All else in the file stays as it is, in its order.
func (a Agent) Install(file, program string) error {
	command, err := json.Marshal(program + a.arguments)
	if err != nil {
		return err
	} else if a.plugin != "" {
		return installPlugin(file, a.plugin, command)
	}
	entry := fmt.Sprintf(a.entry, command)
	_, err = a.edit(file, func(settings string) (string, error) {
		settings, err := a.withoutPear(settings)
		if err == nil && a.required != "" && !gjson.Get(settings, a.required).Exists() {
			settings, err = sjson.Set(settings, a.required, 1)
		}
		for _, event := range a.events() {
			path, value := "hooks."+event+".-1", entry
			if !gjson.Get(settings, "hooks."+event).IsArray() {
				path, value = "hooks."+event, "["+entry+"]"
			}
			if err == nil {
				settings, err = sjson.SetRaw(settings, path, value)
			}
		}
		return settings, err
	})
	return err
}

// IsIn reports whether one of the agent's files has the hook.
func (a Agent) IsIn(file string) bool {
	data, _ := text.ReadFile(file) // A file that cannot be read runs no hook.
	if a.plugin != "" {
		return strings.HasPrefix(data, pluginMark)
	}
	return strings.Contains(data, " hook run ")
}

// Uninstall takes the hook out of one of the agent's files, and reports whether it was there.
func (a Agent) Uninstall(file string) (bool, error) {
	if a.plugin != "" {
		return uninstallPlugin(file)
	}
	if !a.IsIn(file) { // However it is laid out, it is not Pear's concern.
		return false, nil
	}
	return a.edit(file, a.withoutPear)
}

// withoutPear removes Pear's hooks, and whatever held nothing else. An event lists hooks, or groups of them.
func (a Agent) withoutPear(settings string) (_ string, err error) {
	isPears := func(hook gjson.Result) bool { return strings.HasSuffix(hook.Get("command").String(), a.arguments) }
	for _, event := range a.events() {
		for i, item := range slices.Backward(gjson.Get(settings, "hooks."+event).Array()) {
			path, group := fmt.Sprintf("hooks.%s.%d", event, i), item.Get("hooks").Array()
			var paths []string
			for h, hook := range slices.Backward(group) {
				if isPears(hook) {
					paths = append(paths, fmt.Sprintf("%s.hooks.%d", path, h))
				}
			}
			if isPears(item) || len(paths) > 0 && len(paths) == len(group) {
				paths = []string{path}
			}
			for _, path := range paths {
				if settings, err = prune(settings, path); err != nil {
					return "", err
				}
			}
		}
	}
	return settings, nil
}

// prune deletes a value, and each list or object that this leaves empty.
func prune(settings, path string) (string, error) {
	settings, err := sjson.Delete(settings, path)
	if dot := strings.LastIndexByte(path, '.'); err == nil && dot >= 0 && isEmpty(gjson.Get(settings, path[:dot]).Raw) {
		return prune(settings, path[:dot])
	}
	return settings, err
}

func isEmpty(value string) bool { return strings.Trim(value, "[]{} \t\r\n") == "" }

// edit rewrites a settings file, and reports whether that changed it.
func (a Agent) edit(file string, change func(string) (string, error)) (bool, error) {
	target, err := filepath.EvalSymlinks(file)
	if err == nil {
		file = target
	}
	before, err := a.read(file)
	if err != nil {
		return false, err
	}
	after, err := change(before)
	if err != nil || after == before {
		return false, err
	}
	keys := gjson.Get(after, "@keys").Array()
	if (len(keys) == 0 || len(keys) == 1 && a.required != "" && keys[0].Str == a.required) && filepath.Base(filepath.Dir(file)) == filepath.Dir(a.File) {
		return true, os.Remove(file)
	}
	indent := "  "
	if match := indentation.FindStringSubmatch(before); match != nil {
		indent = match[1]
	}
	var out bytes.Buffer
	if err := errors.Join(json.Indent(&out, []byte(after), "", indent), os.MkdirAll(filepath.Dir(file), 0o755)); err != nil {
		return false, err
	}
	return true, renameio.WriteFile(file, append(out.Bytes(), '\n'), 0o644)
}

// read returns a settings file, in which there must be room for hooks.
func (a Agent) read(file string) (string, error) {
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return "{}", nil
	}
	data, err := text.ReadFile(file)
	if err != nil {
		return "", err
	}
	settings := cmp.Or(strings.TrimRight(data, " \t\r\n"), "{}")
	var layout struct {
		Hooks map[string]json.RawMessage
	}
	const next = "Fix the file's JSON, or remove its comments, and try again; nothing was changed."
	err = json.Unmarshal([]byte(settings), &layout)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(settings[:syntax.Offset], "\n")
		return "", fault.New(fault.Input, "%s:%d: %w", file, line, err).Hint(next)
	}
	for _, event := range a.events() {
		if list, ok := layout.Hooks[event]; ok {
			err = errors.Join(err, json.Unmarshal(list, new([]struct{ Hooks []struct{} })))
		}
	}
	if err != nil || !gjson.Parse(settings).IsObject() {
		return "", fault.New(fault.Input, "%s is not laid out as %s's settings: an object whose \"hooks\" hold a list for each event", file, a.Title).Hint(next)
	}
	return settings, nil
}
