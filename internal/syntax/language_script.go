package syntax

import (
	"unsafe"

	esbuild "github.com/evanw/esbuild/pkg/api"
	javascript "github.com/tree-sitter/tree-sitter-javascript/bindings/go"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"
)

var (
	javaScript        = script(JavaScript, javascript.Language, esbuild.LoaderJSX, ".js", ".mjs", ".cjs", ".jsx")
	typeScript        = script(TypeScript, typescript.LanguageTypescript, esbuild.LoaderTS, ".ts", ".mts", ".cts")
	typeScriptWithJSX = script(TSX, typescript.LanguageTSX, esbuild.LoaderTSX, ".tsx")
)

// script defines JavaScript, or one of its dialects.
func script(name Language, grammar func() unsafe.Pointer, loader esbuild.Loader, extensions ...string) definition {
	return definition{
		name: name, dialectOf: JavaScript, extensions: extensions, parse: withGrammar(grammar), outline: fromTree(grammar, outlineScript),
		check: func(name string, src []byte) error { return transform(name, string(src), loader) },
		hiddenBody: func(n *Node) string {
			if n.Field == "body" && (n.Parent.Is(scriptFunctions...) || n.Parent.Is("class_static_block")) {
				return "{}"
			}
			return ""
		},
		faults: faults{
			not: "!(VALUE)", removed: ";", nothing: "undefined", thrown: `throw new EvalError("~");`, crash: `{ throw new EvalError("~"); }`,
			// Object returns the function that it is given. A bracket in its place would continue a line before that has no semicolon.
			slight: []slightFault{{`.*`, []string{
				`Object(function f(v, n) { return typeof v === "boolean" ? !v : typeof v === "number" ? v + (v % 1 ? 1e-5 : 1) : typeof v === "string" ? v.replace(/.$/, "~") : n > 2 ? v : ` +
					`Array.isArray(v) ? v.map((x, i) => i === v.length - 1 ? f(x, n + 1) : x) : v && v.constructor === Object ? Object.fromEntries(Object.entries(v).map(([k, x]) => [k, f(x, n + 1)])) : v })((VALUE), 0)`,
				`Object((v) => typeof v === "string" ? v + "~" : typeof v === "number" ? v - 1 : Array.isArray(v) ? [...v, v[v.length - 1]] : v && v.constructor === Object ? { ...v, "~": 0 } : v)((VALUE))`,
			}}},
			strange: []string{
				`Object((v, fail) => typeof v === "function" ? fail : v instanceof Promise ? v.catch(fail) : v && typeof v === "object" && !Array.isArray(v) ? Object.create(Object.getPrototypeOf(v)) : v)` +
					`((VALUE), () => { throw new EvalError("~"); })`,
				`Object(() => { throw new EvalError("~"); })()`,
			},
		},
		Traits: Traits{
			Probed: true, Import: `["'/](NAMES)(\.[a-z]+)?/?["']`, Importers: []string{"*.js", "*.[cm]js", "*.ts", "*.[cm]ts", "*.[jt]sx", "*.vue", "*.svelte"},
			Loader: `(^|[^.A-Za-z_])(require|import)\( *([^"' )]|["'][^"']*["'] *\+)|import\.meta\.glob|require\.context`,
			Noise:  `(?m)^\s+at .*(/node_modules/|\bnode:|<anonymous>\)?$).*\n?`,
		},
	}
}
