package syntax

import grammar "github.com/tree-sitter/tree-sitter-python/bindings/go"

const pythonThrow = `(_ for _ in ()).throw(BufferError("~"))`

var python = definition{
	name: Python, extensions: []string{".py", ".pyi"}, parse: withGrammar(grammar.Language), outline: fromTree(grammar.Language, outlinePython),
	hiddenBody: func(n *Node) string {
		switch {
		case n.Field != "body":
		case n.Parent.Is("function_definition") && n.firstPart().Is("expression_statement") && n.firstPart().firstPart().Is("string"):
			return n.firstPart().firstPart().Text // A docstring is body enough.
		case n.Parent.Is("function_definition", "lambda"):
			return "..."
		}
		return ""
	},
	faults: faults{
		not: "not (VALUE)", removed: "pass", nothing: "None", thrown: `raise BufferError("~")`, crash: `raise BufferError("~")`,
		slight: []slightFault{{`.*`, []string{
			`(lambda f: f(f, (VALUE)))(lambda f, v: (not v) if type(v) is bool else v + 1 if type(v) is int else v * 1.00001 + 1e-5 if type(v) is float else ` +
				`v[:-1] + "~" if type(v) is str and v else v[:-1] + b"~" if type(v) in (bytes, bytearray) and v else ` +
				`type(v)([*v[:-1], f(f, v[-1])]) if type(v) in (list, tuple) and v else {k: f(f, x) for k, x in v.items()} if type(v) is dict else v)`,
			`(lambda v: v + "~" if type(v) is str else v + b"~" if type(v) in (bytes, bytearray) else v + type(v)(v[-1:] or [0]) if type(v) in (list, tuple) else ` +
				` {**v, "~": 0} if type(v) is dict else v - 1 if type(v) in (int, float) else v)((VALUE))`,
		}}},
		strange: []string{
			`(lambda v: v if type(v) in (bool, int, float, str, bytes, bytearray, list, tuple, dict) else (lambda *a, **k: ` + pythonThrow + `) if callable(v) else ` +
				`type("Other", (), {"__len__": lambda _: len(v), "__bool__": lambda _: bool(v)})())((VALUE))`,
			pythonThrow,
		},
	},
	Traits: Traits{
		Probed: true, Import: `^\s*((from|import) (.*[ .,(])?)?(NAMES)([ .,)].*)?\s*$`, Importers: []string{"*.py"},
		Loader: `(import_module|__import__|spec_from_file_location|iter_modules|walk_packages|entry_points)\(`,
		Noise:  `(?m)^ +[~^]+$\n?`,
	},
}
