package checkout

import (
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
	for name, data := range overlay {
		mode := fs.FileMode(0o644)
		if strings.HasPrefix(string(data[:min(len(data), 2)]), "#!") {
			mode = 0o755
		}
		if err := root.RemoveAll(name); err != nil {
			return err
		}
		if data != nil {
			if err := errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, data, mode)); err != nil {
				return err
			}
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
