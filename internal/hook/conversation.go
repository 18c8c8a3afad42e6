package hook

import (
	"cmp"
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

// conversation is what the hook remembers of one work tree between events.
type conversation struct {
	Base      workspace.Tree `json:"base"`
	Footing   footing        `json:"footing"`
	Seen      workspace.Tree `json:"seen"`    // needs no judging: the person has had its verdict, or made it
	Unsound   bool           `json:"unsound"` // the last turn's work was rejected, or could not be judged
	Idle      bool           `json:"idle"`    // no turn is under way, nor was one interrupted
	Unlock    approval.Set   `json:"unlock"`
	Refusals  int            `json:"refusals"`
	Began     time.Time      `json:"began,omitzero"`
	Scheduled []string       `json:"scheduled,omitempty"` // see Event

	name string // of its file in the state folder, and of its refs
}

// open recalls a conversation, or begins one at the present tree. One that is
// first heard of as it stops, or after a move from home, has only commits to go by.
func open(ctx context.Context, p place, home string, event Event) (*conversation, error) {
	c := &conversation{name: recordName(event.session, p.ws.Root)}
	found, err := recall(p.ws, c.name, c)
	if err != nil {
		return nil, err
	}
	if found {
		if c.Footing.Tree == "" {
			err = c.standOn(ctx, p)
		}
		return c, err
	}
	var earlier conversation
	moved, err := recall(p.ws, recordName(event.session, home), &earlier)
	if err != nil {
		return nil, err
	}
	c.Began, c.Idle = time.Now(), event.kind != stopped && !moved
	c.Unlock, c.Scheduled = earlier.Unlock, earlier.Scheduled
	start := p.head.Commit
	if !earlier.Began.IsZero() {
		// The agent may have committed here already. Git gives a newer work tree's first commit.
		c.Began = earlier.Began
		then := c.Began.Add(-time.Second).UTC().Format("2006-01-02 15:04:05 -0700")
		start = cmp.Or(p.ws.CommitNamed(ctx, "HEAD@{"+then+"}"), start)
	}
	if c.Idle && !p.rebasing {
		c.Base, c.Seen = p.now, p.now
		err = c.standOn(ctx, p)
	} else {
		c.Footing, err = p.footingAt(ctx, start)
		c.Base, c.Seen = c.Footing.Tree, c.Footing.Tree
	}
	if err != nil {
		return nil, err
	}
	return c, forgetOld(ctx, p.ws)
}

// standOn records that the base has all the work of other people's that the tree has now.
func (c *conversation) standOn(ctx context.Context, p place) (err error) {
	if c.Footing, err = p.footing(ctx); err != nil {
		return err
	}
	c.Base, err = p.withoutMarkers(ctx, c.Base, c.Footing)
	return err
}

// recordName names what is remembered of a session: of a work tree by its root, or of its commits.
func recordName(session, subject string) string {
	return fmt.Sprintf("hook/%.8x", sha256.Sum256([]byte(session+"\x00"+subject)))
}

func recall(ws *workspace.Workspace, name string, record any) (found bool, _ error) {
	data, err := os.ReadFile(filepath.Join(ws.StateDir(), name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return true, errors.Join(err, json.Unmarshal(data, record))
}

func remember(ws *workspace.Workspace, name string, record any) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	file := filepath.Join(ws.StateDir(), name)
	if err := ws.MakeDirs(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(file, data, 0o600)
}

func (c *conversation) save(ctx context.Context, ws *workspace.Workspace) error {
	committed, err := ws.Resolve(ctx, "HEAD")
	if err != nil {
		return err
	}
	trees := map[string]workspace.Tree{c.name + "/base": c.Base, c.name + "/seen": c.Seen, c.name + "/footing": c.Footing.Tree}
	if err := ws.KeepSnapshots(ctx, committed, trees); err != nil {
		return err
	}
	return remember(ws, c.name, c)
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
