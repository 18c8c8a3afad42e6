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

// Claude Code's settings for a project, from its root.
const (
	SharedSettings = ".claude/settings.json"
	LocalSettings  = ".claude/settings.local.json"
)

const (
	// arguments follow the program in the hook's command, and mark it as Pear's.
	arguments = ` hook run -C "${CLAUDE_PROJECT_DIR:-.}"`
	// patience, in seconds, leaves the time limits to Pear's own settings.
	patience = 3600
)

var (
	events      = []string{"SessionStart", "UserPromptSubmit", "Stop"}
	indentation = regexp.MustCompile(`\n([ \t]+)`)
)

// Install has a settings file run a program, given as a shell word, as the hook.
// All else in the file stays as it is, in its order.
func Install(file, program string) error {
	command, err := json.Marshal(program + arguments)
	if err != nil {
		return err
	}
	group := fmt.Sprintf(`{"hooks": [{"type": "command", "command": %s, "timeout": %d}]}`, command, patience)
	_, err = edit(file, func(settings string) (string, error) {
		settings, err := withoutPear(settings)
		for _, event := range events {
			path, value := "hooks."+event+".-1", group
			if !gjson.Get(settings, "hooks."+event).IsArray() {
				path, value = "hooks."+event, "["+group+"]"
			}
			if err == nil {
				settings, err = sjson.SetRaw(settings, path, value)
			}
		}
		return settings, err
	})
	return err
}

// Uninstall takes the hook out of a settings file, and reports whether it was there.
func Uninstall(file string) (bool, error) { return edit(file, withoutPear) }

// withoutPear removes Pear's hooks, and whatever held nothing else.
func withoutPear(settings string) (_ string, err error) {
	for _, event := range events {
		for g, group := range slices.Backward(gjson.Get(settings, "hooks."+event).Array()) {
			for h, hook := range slices.Backward(group.Get("hooks").Array()) {
				if !strings.HasSuffix(hook.Get("command").String(), arguments) {
					continue
				}
				path := fmt.Sprintf("hooks.%s.%d.hooks.%d", event, g, h)
				if len(gjson.Get(settings, fmt.Sprintf("hooks.%s.%d.hooks", event, g)).Array()) == 1 {
					path = fmt.Sprintf("hooks.%s.%d", event, g)
				}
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
func edit(file string, change func(string) (string, error)) (bool, error) {
	target, err := filepath.EvalSymlinks(file)
	if err == nil {
		file = target
	}
	before, err := read(file)
	if err != nil {
		return false, err
	}
	after, err := change(before)
	if err != nil || after == before {
		return false, err
	}
	if isEmpty(after) && filepath.Base(filepath.Dir(file)) == ".claude" {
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
func read(file string) (string, error) {
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return "{}", nil
	}
	data, err := text.ReadFile(file)
	if err != nil {
		return "", err
	}
	settings := cmp.Or(strings.TrimRight(text.Decode(data), " \t\r\n"), "{}")
	var layout struct {
		Hooks map[string][]struct{ Hooks []struct{} }
	}
	const next = "Mend it and try again; nothing was changed."
	err = json.Unmarshal([]byte(settings), &layout)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(settings[:syntax.Offset], "\n")
		return "", fault.New(fault.Input, "%s:%d: %w", file, line, err).Hint(next)
	} else if err != nil || !gjson.Parse(settings).IsObject() {
		return "", fault.New(fault.Input, "%s is not laid out as Claude Code's settings: an object whose \"hooks\" hold a list for each event", file).Hint(next)
	}
	return settings, nil
}
