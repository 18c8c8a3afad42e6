package syntax

import grammar "github.com/tree-sitter/tree-sitter-rust/bindings/go"

var rust = definition{
	name: Rust, extensions: []string{".rs"}, parse: withGrammar(grammar.Language), outline: fromTree(grammar.Language, outlineRust),
	hiddenBody: func(n *Node) string {
		switch {
		case n.Field == "right" && n.Parent.Is("macro_rule"):
			return "{}"
		case n.Field == "body" && n.Parent.Is("function_item", "closure_expression"):
			return "{ todo!() }"
		}
		return ""
	},
	faults: faults{
		not: "!(VALUE)", removed: ";", crash: `{ if true { panic!("~") } VALUE }`, typed: true,
		slight: []slightFault{
			{`String`, []string{`{ let mut v: String = VALUE; if v.pop().is_some() { v.push('~') }; v }`, `{ let v: String = VALUE; v + "~" }`}},
			{`Vec<.*`, []string{`{ let mut v: TYPE = VALUE; v.reverse(); v }`}},
			{`Option<.*`, []string{`{ let v: TYPE = VALUE; v.filter(|_| false) }`}},
			{`[\w:]*Result\b.*`, []string{`{ let v: TYPE = VALUE; v.or_else(|_| Ok(Default::default())) }`, `{ let v: TYPE = VALUE; v.map(|_| Default::default()) }`}},
		},
	},
}
