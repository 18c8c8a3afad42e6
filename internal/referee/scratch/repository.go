package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// imitateRepository gives tests that ask git a repository of their own, with
// the user's history, the refs that git show-ref listed, and the tree staged.
func (c *Checkout) imitateRepository(refs string) error {
	common := filepath.Dir(c.ws.StateDir())
	files := map[string]string{
		"HEAD":                    "ref: refs/heads/pear\n",
		"objects/info/alternates": filepath.Join(common, "objects") + "\n",
		"refs/heads/.keep":        "",
	}
	if refs != "" {
		files["packed-refs"] = strings.Replace(refs+"\n", " HEAD\n", " refs/heads/pear\n", 1)
	}
	if strings.IndexByte(refs, ' ') == 64 {
		files["config"] = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	if shallow, err := os.ReadFile(filepath.Join(common, "shallow")); err == nil {
		files["shallow"] = string(shallow)
	}
	for name, text := range files {
		name = filepath.Join(c.Dir, ".git", name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	// Git replaces an index rather than write to it, so a link is as safe as a copy.
	_ = os.Link(c.index(), filepath.Join(c.Dir, ".git", "index")) // Without it, the tree is merely unstaged.
	return nil
}
