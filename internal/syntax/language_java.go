package syntax

import grammar "github.com/tree-sitter/tree-sitter-java/bindings/go"

var java = definition{
	name: Java, extensions: []string{".java"}, parse: withGrammar(grammar.Language),
	hiddenBody: func(n *Node) string {
		if n.Field == "body" && n.Parent.Is("method_declaration", "constructor_declaration", "compact_constructor_declaration", "lambda_expression") {
			return "{}"
		}
		return ""
	},
	faults: faults{
		not: "!(VALUE)", removed: ";", thrown: `throw new ArrayStoreException("~");`, typed: true,
		crash:   `{ if (true) throw new ArrayStoreException("~"); VALUE }`,
		slight:  []slightFault{{`String`, []string{`String.valueOf(VALUE).replaceAll(".$", "~")`, `(VALUE) + "~"`}}},
		strange: []string{`() -> { throw new ArrayStoreException("~"); }`},
	},
}
