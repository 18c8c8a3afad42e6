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

	"pear/internal/approval"
	"pear/internal/workspace"
)

// keptFor is how long a silent conversation can still be resumed with its base.
const keptFor = 30 * 24 * time.Hour

// conversation is what the hook remembers between events.
type conversation struct {
	Base      workspace.Tree `json:"base"`
	Seen      workspace.Tree `json:"seen"` // needs no judging: the person has had its verdict, or made it
	Idle      bool           `json:"idle"` // no turn is under way, nor was one interrupted
	Unlock    approval.Set   `json:"unlock"`
	Refusals  int            `json:"refusals"`
	Began     time.Time      `json:"began,omitzero"`
	Scheduled []string       `json:"scheduled,omitempty"` // see Event

	name string // of its file in the state folder, and of its refs
}

// open recalls a conversation, or begins one at the present tree. One that is
// first heard of as it stops, or after a move from home, has only commits to go by.
func open(ctx context.Context, ws *workspace.Workspace, home string, event Event, now workspace.Tree) (*conversation, error) {
	c, found, err := recall(ws, event.session, ws.Root)
	if found || err != nil {
		return c, err
	}
	earlier, moved, err := recall(ws, event.session, home)
	if err != nil {
		return nil, err
	}
	c.Began, c.Idle = time.Now(), event.kind != stopped && !moved
	if !c.Idle {
		if now, err = ws.Resolve(ctx, "HEAD"); err != nil {
			return nil, err
		}
	}
	if c.Unlock, c.Scheduled = earlier.Unlock, earlier.Scheduled; !earlier.Began.IsZero() {
		// The agent may have committed here already. Git gives a newer work tree's first commit.
		c.Began = earlier.Began
		if then, err := ws.Resolve(ctx, "HEAD@{"+c.Began.Add(-time.Second).UTC().Format("2006-01-02 15:04:05 -0700")+"}"); err == nil {
			now = then
		}
	}
	c.Base, c.Seen = now, now
	return c, forgetOld(ctx, ws)
}

// recall reads what is known of a conversation in one work tree.
func recall(ws *workspace.Workspace, session, root string) (_ *conversation, found bool, _ error) {
	c := &conversation{name: fmt.Sprintf("hook/%.8x", sha256.Sum256([]byte(session+"\x00"+root)))}
	data, err := os.ReadFile(filepath.Join(ws.StateDir(), c.name))
	if errors.Is(err, fs.ErrNotExist) {
		return c, false, nil
	}
	return c, true, errors.Join(err, json.Unmarshal(data, c))
}

func (c *conversation) save(ctx context.Context, ws *workspace.Workspace) error {
	committed, err := ws.Resolve(ctx, "HEAD")
	if err != nil {
		return err
	}
	if err := ws.KeepSnapshots(ctx, committed, map[string]workspace.Tree{c.name + "/base": c.Base, c.name + "/seen": c.Seen}); err != nil {
		return err
	}
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	file := filepath.Join(ws.StateDir(), c.name)
	if err := ws.MakeDirs(filepath.Dir(file), 0o700); err != nil {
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
