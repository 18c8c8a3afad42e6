package hook

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"pear/internal/workspace"
)

// keptFor is how long a silent conversation can still be resumed with its base.
const keptFor = 30 * 24 * time.Hour

// conversation is what the hook remembers between events.
type conversation struct {
	Base     workspace.Tree `json:"base"`
	Seen     workspace.Tree `json:"seen"` // needs no judging: the person has had its verdict, or made it
	Idle     bool           `json:"idle"` // no turn is under way, nor was one interrupted
	Unlock   []string       `json:"unlock"`
	Refusals int            `json:"refusals"`

	name string // of its file in the state folder, and of its refs
}

// open recalls a conversation, or begins one at the present tree. One that is
// first heard of as it stops has only the last commit to go by.
func open(ctx context.Context, ws *workspace.Workspace, event Event, now workspace.Tree) (*conversation, error) {
	c := &conversation{name: fmt.Sprintf("hook/%.8x", sha256.Sum256([]byte(event.Session+"\x00"+ws.Root)))}
	data, err := os.ReadFile(filepath.Join(ws.StateDir(), c.name))
	if !errors.Is(err, fs.ErrNotExist) {
		return c, errors.Join(err, json.Unmarshal(data, c))
	}
	if event.Name == "Stop" {
		if now, err = ws.Resolve(ctx, "HEAD"); err != nil {
			return nil, err
		}
	}
	c.Base, c.Seen, c.Idle = now, now, event.Name != "Stop"
	return c, forgetOld(ctx, ws)
}

func (c *conversation) save(ctx context.Context, ws *workspace.Workspace) error {
	if err := ws.Keep(ctx, map[string]workspace.Tree{c.name + "/base": c.Base, c.name + "/seen": c.Seen}); err != nil {
		return err
	}
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	file := filepath.Join(ws.StateDir(), c.name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(file, data, 0o600)
}

func forgetOld(ctx context.Context, ws *workspace.Workspace) error {
	dir := filepath.Join(ws.StateDir(), "hook")
	entries, _ := os.ReadDir(dir) // There is none before the first conversation.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			if err := errors.Join(ws.Forget(ctx, "hook/"+entry.Name()), os.RemoveAll(filepath.Join(dir, entry.Name()))); err != nil {
				return err
			}
		}
	}
	return nil
}
