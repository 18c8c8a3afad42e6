package pair

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"pear/internal/engine"
	"pear/internal/text"
)

// outlineFile is the private copy of the outline that the person edits.
const outlineFile = "outline.toml"

func (p *Pair) writeOutline(r *engine.Run) error {
	return writePrivate(r, outlineFile, p.Outline.toml())
}

// takeEdit adopts the outline in a file, and reports whether it is another.
func (p *Pair) takeEdit(file string) (bool, error) {
	data, err := text.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	o, err := parseOutline(data)
	if err != nil || bytes.Equal(o.toml(), p.Outline.toml()) {
		return false, err
	}
	p.adopt(o)
	return true, nil
}

func (o *Outline) toml() []byte {
	data, _ := toml.Marshal(o) // Plain data always has a TOML form.
	return append([]byte("# Units are built from the top down, each after those that it depends on.\n\n"), data...)
}

func parseOutline(source string) (o Outline, err error) {
	err = toml.NewDecoder(strings.NewReader(source)).DisallowUnknownFields().Decode(&o)
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return o, fmt.Errorf("line %d: %w", line, bad)
	} else if err != nil {
		return o, err
	}
	return o, o.Validate()
}
