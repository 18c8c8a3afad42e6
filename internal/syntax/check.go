package syntax

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"pear/internal/text"
)

// Check returns the first syntax error in a Go, JavaScript, TypeScript or JSON
// file. Other languages pass, as only their own compiler can call them wrong. So does a file that is TooLarge.
func Check(name string, src []byte) error {
	switch check := LanguageOf(name).definition().check; {
	case TooLarge(src):
		return nil
	case check != nil:
		return check(name, src)
	case path.Ext(name) == ".json":
		source := text.Decode(src)
		err := json.Unmarshal([]byte(source), new(json.RawMessage))
		// Files such as tsconfig.json may hold comments and trailing commas.
		if lenient, _ := path.Match("[tj]sconfig*", path.Base(name)); err != nil && (lenient || strings.Contains(source, "// ")) {
			return transform(name, "("+source+"\n)", esbuild.LoaderJS)
		} else if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func transform(name, src string, loader esbuild.Loader) error {
	result := esbuild.Transform(src, esbuild.TransformOptions{
		Sourcefile: name, Loader: loader, TsconfigRaw: `{"compilerOptions": {"experimentalDecorators": true}}`,
	})
	for _, problem := range result.Errors {
		// esbuild reads a declaration file as code, in which constants need values.
		if declarations, _ := path.Match("*.d.*ts", path.Base(name)); problem.Location != nil && (!declarations || !strings.Contains(problem.Text, "must be initialized")) {
			return fmt.Errorf("%s:%d:%d: %s", name, problem.Location.Line, problem.Location.Column+1, problem.Text)
		}
	}
	return nil
}
