package checkout

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"pear/internal/workspace"
)

// followOutward returns the absolute path whose contents a copy of a path under
// root gets. That is where it leads, if it is a link to something outside root,
// since a copy of such a link would let tests write there.
func followOutward(root, name string) string {
	own := filepath.Join(root, name)
	if info, err := os.Lstat(own); err != nil || !isLink(info) {
		return own
	}
	target, err := filepath.EvalSymlinks(own)
	if err != nil || workspace.Within(target, own) {
		return own
	}
	if root != "/" && workspace.Within(root, target) {
		return own
	}
	if info, err := os.Stat(target); err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return own
	}
	return target
}

// linkOriginal stands in for a copy that is too large, if the sandbox makes that safe.
func (c *copier) linkOriginal(name string, present fs.FileInfo) error {
	target, broken := filepath.EvalSymlinks(filepath.Join(c.from, name))
	if broken != nil || !c.sandboxed {
		return c.remove(name, present)
	}
	return c.symlink(target, name, present)
}

// copyLink copies a link. One that leads into the original leads into the checkout.
func (c *copier) copyLink(name string, present fs.FileInfo) error {
	written, _ := os.Readlink(filepath.Join(c.from, name))
	target := written
	if !filepath.IsAbs(written) {
		dir, _ := filepath.EvalSymlinks(filepath.Join(c.from, path.Dir(name)))
		target = filepath.Join(dir, written)
	}
	moved := moveLink(target, c.moves)
	if moved == filepath.Join(c.to, path.Dir(name), written) {
		return c.symlink(written, name, present)
	}
	if workspace.Within(c.usersTree, moved) && !workspace.Within(c.to, moved) && !c.sandboxed {
		return c.remove(name, present)
	}
	return c.symlink(moved, name, present)
}

// moveLink is movePath for a link's target, which may name a folder by way of other links.
func moveLink(target string, moves []move) string {
	if moved := movePath(target, moves); moved != target {
		return moved
	}
	direct, broken := filepath.EvalSymlinks(target)
	if moved := movePath(direct, moves); broken == nil && moved != direct {
		return moved
	}
	return target
}

func (c *copier) symlink(target, name string, present fs.FileInfo) error {
	link := filepath.Join(c.to, name)
	if written, _ := os.Readlink(link); written == target {
		return nil
	}
	if err := c.makeWay(name, present); err != nil || c.dryRun {
		return err
	}
	return os.Symlink(target, link)
}

// turnLinks makes the tree's own links lead into the checkout, where they name
// the user's tree by its absolute path. turnLinksBack undoes that.
func (c *Checkout) turnLinks(files []workspace.File) error {
	for _, file := range files {
		if file.Regular() {
			continue
		}
		written, _ := os.Readlink(filepath.Join(c.Dir, file.Path))
		if !filepath.IsAbs(written) || workspace.Within(c.slot, written) {
			continue
		}
		if moved := moveLink(written, []move{{c.ws.Root, c.Dir}}); moved != written {
			c.turned = append(c.turned, turnedLink{file.Path, move{written, moved}})
			if err := c.relink(file.Path, written, moved); err != nil {
				return err
			}
		}
	}
	return nil
}

// turnedLink is a link of the tree that leads elsewhere in the checkout.
type turnedLink struct {
	path string
	move
}

func (c *Checkout) turnLinksBack() error {
	for _, link := range c.turned {
		if err := c.relink(link.path, link.to, link.from); err != nil {
			return err
		}
	}
	c.turned = nil
	return nil
}

// relink changes where a link leads, unless a program has done that already.
func (c *Checkout) relink(name, from, to string) error {
	link := filepath.Join(c.Dir, name)
	if written, _ := os.Readlink(link); written != from || !workspace.Reachable(c.Dir, name) {
		return nil
	}
	if err := os.Remove(link); err != nil {
		return err
	}
	return os.Symlink(to, link)
}
