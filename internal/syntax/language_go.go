package syntax

import (
	"go/parser"
	"go/token"
)

const goZero = `func(TYPE) (zero TYPE) { return }(VALUE)`

var golang = definition{
	name: Go, extensions: []string{".go"}, parse: parseGo, outline: outlineGo,
	check: func(name string, src []byte) error {
		_, err := parser.ParseFile(token.NewFileSet(), name, src, parser.SkipObjectResolution)
		return err
	},
	hiddenBody: func(n *Node) string {
		if n.Field == "Body" && n.Parent.Is("FuncDecl", "FuncLit") {
			return `{ panic("hidden") }`
		}
		return ""
	},
	faults: faults{
		not: "!(VALUE)", crash: `{ if true { panic("~") }; VALUE }`, typed: true,
		removed: "if false { VALUE }", // It leaves no variable or import unused.
		slight: []slightFault{
			{`string`, []string{`func(v string) string { if v == "" { return v }; return v[:len(v)-1] + "~" }(VALUE)`, `(VALUE) + "~"`}},
			{`error`, []string{`func(v error) error { if v == nil { return v }; return struct{ error }{v} }(VALUE)`, goZero}},
			{`\[\].*`, []string{`func(v TYPE) TYPE { if len(v) == 0 { return v }; return append(v[:len(v)-1:len(v)-1], make(TYPE, 1)...) }(VALUE)`}},
			{`[^*].*`, []string{goZero}}, // A nil pointer would be no more than a crash.
		},
	},
	Traits: Traits{
		Probed: true, ByFolder: true, Import: `["/](NAMES)"`, Importers: []string{"*.go"},
		Noise: `(?m)^(panic\(|(created by )?(testing|runtime)[./]).*\n\t.*\.(go|s):\d+.*\n| \+0x[0-9a-f]+$| \[recovered.*\]$`,
	},
}
