package eval

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/text"
)

const setupTimeout = 15 * time.Minute

// layOut writes a tree into a new folder under home, ready for its tests to
// run, and returns that folder.
func (e *Eval) layOut(ctx context.Context, home string, tree files) (string, error) {
	dir := filepath.Join(home, filepath.Base(e.Name))
	if err := tree.write(dir); err != nil {
		return "", err
	}
	if e.settings.Setup != "" {
		return dir, e.runSetup(ctx, dir, e.settings.Setup)
	}
	return dir, e.providePackages(ctx, filepath.Join(home, "node_modules"))
}

func (e *Eval) runSetup(ctx context.Context, dir, line string) error {
	output, result, err := process.Capture(ctx, process.Command{Args: process.Shell(line), Dir: dir, Timeout: setupTimeout})
	if err == nil && !result.OK() {
		return fault.New(fault.Environment, "`%s` failed: %s", line, text.Clip(strings.TrimSpace(e.keys.Safe(output)), 1000))
	}
	return err
}

// providePackages makes a node_modules above a JavaScript project, where Node
// finds it and git does not.
func (e *Eval) providePackages(ctx context.Context, at string) error {
	if !e.start.has("package.json") {
		return nil
	}
	var manifest struct{ Dependencies, DevDependencies map[string]string }
	if err := json.Unmarshal([]byte(e.start.text("package.json")), &manifest); err != nil {
		return fmt.Errorf("package.json: %w", err)
	}
	wanted := map[string]string{}
	maps.Copy(wanted, manifest.Dependencies)
	maps.Copy(wanted, manifest.DevDependencies)
	if len(wanted) == 0 {
		return provideTypeScript(at)
	}
	packages, err := e.packages(ctx, wanted)
	if err != nil {
		return err
	}
	return os.Symlink(packages, at)
}

// packages finds the node_modules nearest to the eval. Without one, it installs
// into the user's cache, once for all the evals that want the same.
func (e *Eval) packages(ctx context.Context, wanted map[string]string) (string, error) {
	for dir := e.dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if holdsAny(filepath.Join(dir, "node_modules"), wanted) {
			return filepath.Join(dir, "node_modules"), nil
		}
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "pear", "packages", digest(wanted))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return "", err
	}
	defer lock.Close()
	if !exists(os.DirFS(dir), "installed") {
		manifest, _ := json.Marshal(map[string]any{"private": true, "dependencies": wanted}) // Strings always have a JSON form.
		if err = (files{"package.json": {data: string(manifest)}}).write(dir); err == nil {
			err = e.runSetup(ctx, dir, "npm install --no-audit --no-fund --ignore-scripts && touch installed")
		}
	}
	return filepath.Join(dir, "node_modules"), err
}

func holdsAny(dir string, packages map[string]string) bool {
	for name := range packages {
		if exists(os.DirFS(dir), name) {
			return true
		}
	}
	return false
}
