package checkout

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// makeRepository makes the checkout's own git folder at dir, with the user's
// history and the checkout's tree staged. It shares no ref, stash, hook or setting.
func (c *Checkout) makeRepository(dir, settings string) error {
	_, common := c.ws.GitDirs()
	head := c.source.Head
	branch := cmp.Or(head.Branch, "refs/heads/pear")
	if len(head.Tree) == 64 {
		settings += "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	excluded, _ := os.ReadFile(filepath.Join(common, "info", "exclude"))
	for _, name := range c.source.Ignored {
		excluded = fmt.Appendf(excluded, "\n%s", ignoreRule(name))
	}
	files := map[string]string{
		"HEAD":                    "ref: " + branch + "\n",
		"config":                  settings,
		"info/exclude":            string(excluded) + "\n",
		"objects/info/alternates": filepath.Join(common, "objects") + "\n",
		"packed-refs":             regexp.MustCompile(`(?m)^\w+ `+regexp.QuoteMeta(branch)+`\n`).ReplaceAllString(c.source.Refs, ""),
	}
	if head.Commit != "" {
		files["packed-refs"] += head.Commit + " " + branch + "\n"
	}
	if shallow, err := os.ReadFile(filepath.Join(common, "shallow")); err == nil {
		files["shallow"] = string(shallow)
	}
	if err := errors.Join(removeAll(dir), os.MkdirAll(filepath.Join(dir, "refs"), 0o755)); err != nil {
		return err
	}
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	// Git replaces an index rather than write to it, so a link is as safe as a copy.
	if index := filepath.Join(dir, "index"); os.Link(c.index(), index) != nil {
		staged, err := os.ReadFile(c.index())
		return errors.Join(err, os.WriteFile(index, staged, 0o644))
	}
	return nil
}

var specialInRule = regexp.MustCompile(`[\\*?\[ ]`)

// ignoreRule returns the rule that has git ignore a path, even if that is a link and not a folder.
func ignoreRule(name string) string {
	return "/" + specialInRule.ReplaceAllString(strings.TrimSuffix(name, "/"), `\$0`)
}
