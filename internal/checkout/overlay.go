package checkout

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// Overlay is files by path, which never enter git. A nil file is one to remove.
type Overlay map[string][]byte

// Lay writes an overlay, which stays until the next Fill. It follows no link
// that leads out of the checkout.
func (c *Checkout) Lay(overlay Overlay) error {
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	c.laid = slices.AppendSeq(c.laid, maps.Keys(overlay))
	byFolder := map[string]Overlay{} // A record's probes are in every file, and to find a folder costs as much as to write in it.
	for name, data := range overlay {
		dir := path.Dir(name)
		if byFolder[dir] == nil {
			byFolder[dir] = Overlay{}
		}
		byFolder[dir][path.Base(name)] = data
	}
	for _, dir := range slices.Sorted(maps.Keys(byFolder)) {
		if err := layIn(root, dir, byFolder[dir]); err != nil {
			return err
		}
	}
	return nil
}

// layIn is Lay for the files of one folder, by their base names.
func layIn(root *os.Root, dir string, overlay Overlay) error {
	if slices.ContainsFunc(slices.Collect(maps.Values(overlay)), func(data []byte) bool { return data != nil }) {
		if err := root.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	folder, err := root.OpenRoot(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // There is nothing to remove.
	} else if err != nil {
		return err
	}
	defer folder.Close()
	for name, data := range overlay {
		if err := folder.RemoveAll(name); err != nil {
			return err
		}
		if data == nil {
			continue
		}
		mode := fs.FileMode(0o644)
		if bytes.HasPrefix(data, []byte("#!")) {
			mode = 0o755
		}
		if err := folder.WriteFile(name, data, mode); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checkout) isLaid(name string) bool {
	return slices.ContainsFunc(c.laid, func(laid string) bool { return name == laid || strings.HasPrefix(name, laid+"/") })
}

// removeLaid takes the overlay away, so that no held-out test lies about.
func (c *Checkout) removeLaid() error {
	overlay := Overlay{}
	for _, name := range c.laid {
		overlay[name] = nil
	}
	err := c.Lay(overlay)
	c.laid = nil
	return err
}
