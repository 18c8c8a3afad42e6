package eval

import (
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"pear/internal/fault"
	"pear/internal/text"
)

//go:embed typescript.mjs
var typeScriptLoader string

// provideTypeScript puts the package pear-typescript in a node_modules.
func provideTypeScript(at string) error {
	pear, err := os.Executable()
	loader := files{"index.js": {data: typeScriptLoader}, "package.json": {data: `{"type": "module", "exports": "./index.js"}`}, "pear-path": {data: pear}}
	return errors.Join(err, loader.write(filepath.Join(at, "pear-typescript")))
}

// StripTypes turns a TypeScript file into JavaScript, for typescript.mjs.
func StripTypes(name string) ([]byte, error) {
	source, err := text.ReadFile(name)
	if err != nil {
		return nil, err
	}
	result := api.Transform(source, api.TransformOptions{Loader: api.LoaderTS, Sourcefile: name, Target: api.ES2022})
	if len(result.Errors) > 0 {
		return nil, fault.New(fault.Input, "%s", strings.Join(api.FormatMessages(result.Errors, api.FormatMessagesOptions{}), ""))
	}
	return result.Code, nil
}
