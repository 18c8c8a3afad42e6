package hook

import (
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"pear/internal/fault"
)

//go:embed opencode.ts
var openCodePlugin string

// pluginMark opens a plugin that Pear wrote.
const pluginMark = "// Written by `pear hook install"

// installPlugin writes a plugin, with its command given as JSON.
func installPlugin(file, source string, command []byte) error {
	if present, err := os.ReadFile(file); err == nil && !strings.HasPrefix(string(present), pluginMark) {
		return fault.New(fault.Input, "%s exists, and Pear did not write it", file).Hint("Rename it and try again; nothing was changed.")
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(file, []byte(strings.Replace(source, `"COMMAND"`, string(command), 1)), 0o644)
}

func uninstallPlugin(file string) (bool, error) {
	if present, _ := os.ReadFile(file); !strings.HasPrefix(string(present), pluginMark) {
		return false, nil
	}
	return true, os.Remove(file)
}
