package shape

import "pear/internal/syntax"

// kindOf translates from the grammars, whose names for things do not clash.
func kindOf(n *syntax.Node) Kind {
	if !n.Named {
		return Other
	}
	switch n.Kind {
	case "Ident", "identifier", "type_identifier", "this", "self", "shorthand_property_identifier", "shorthand_property_identifier_pattern":
		return Name
	case "property_identifier", "field_identifier":
		return Property
	case "string", "template_string", "string_literal", "raw_string_literal":
		return String
	case "number", "integer", "float", "integer_literal", "float_literal", "decimal_integer_literal":
		return Number
	case "SelectorExpr", "member_expression", "attribute", "field_expression", "scoped_identifier", "field_access":
		return Member
	case "IndexExpr", "subscript_expression", "subscript", "index_expression", "array_access":
		return Index
	case "CallExpr", "call_expression", "call", "macro_invocation":
		return Call
	case "CompositeLit", "array", "object", "list", "tuple", "set", "dictionary", "expression_list", "pattern_list", "tuple_pattern",
		"array_expression", "tuple_expression", "array_initializer", "element_value_array_initializer":
		return List
	case "KeyValueExpr", "pair", "keyword_argument", "element_value_pair":
		return Pair
	case "BlockStmt", "block", "statement_block", "class_body", "declaration_list", "constructor_body":
		return Block
	case "FuncDecl", "FuncLit", "function_declaration", "generator_function_declaration", "function_expression", "arrow_function", "method_definition",
		"function_definition", "lambda", "function_item", "closure_expression", "method_declaration", "constructor_declaration", "lambda_expression":
		return Function
	case "TypeSpec", "class_declaration", "abstract_class_declaration", "enum_declaration", "record_declaration", "class_definition",
		"mod_item", "impl_item", "struct_item", "enum_item", "trait_item", "type_item", "macro_definition":
		return Class
	case "ValueSpec", "variable_declarator", "assignment", "named_expression", "let_declaration", "const_item", "static_item":
		return Declare
	case "AssignStmt":
		if n.Child("Tok").Is(":=") {
			return Declare
		}
		return Assign
	case "IncDecStmt", "assignment_expression", "augmented_assignment_expression", "update_expression", "augmented_assignment", "compound_assignment_expr":
		return Assign
	case "RangeStmt", "ForStmt", "for_in_statement", "for_statement", "for_in_clause", "for_expression", "enhanced_for_statement":
		return Loop
	case "ReturnStmt", "BranchStmt", "return_statement", "break_statement", "continue_statement", "yield",
		"return_expression", "break_expression", "continue_expression":
		return Jump
	case "decorator", "attribute_item", "annotation", "marker_annotation":
		return Decorator
	}
	return Other
}

// formOf gives one form to the spellings that formatters and linters exchange.
func formOf(n *syntax.Node, kind Kind) string {
	switch {
	case kind == Name, kind == Property:
		return "name"
	case kind == String:
		return "string"
	case kind == Block:
		return "block"
	case kind == Import:
		return "import"
	case n.Is("expression_list", "pattern_list", "tuple_pattern"):
		return "tuple"
	case n.Is("arrow_function"):
		return "function_expression"
	case n.Is("await_expression"):
		return "await"
	}
	return n.Kind
}

// fieldOf names the part that node, which was made from n, plays in n's parent.
func fieldOf(n *syntax.Node, node *Node) Field {
	parent, field := kindOf(n.Parent), n.Field
	switch {
	case isWrapper(n.Parent):
		return ""
	case parent == Loop && (field == "X" || field == "right" || field == "value"):
		return Over
	case parent == Loop || parent == Declare || parent == Assign:
		switch field {
		case "Lhs", "Names", "Key", "Value", "X", "name", "pattern", "argument":
			return Target
		case "Rhs", "Values", "value":
			return Value
		}
	case parent == Function && (field == "Type" || field == "parameter"):
		return Parameters
	}
	switch field {
	case "Name":
		return Title
	case "Body":
		return Body
	case "arguments", "Args":
		return ""
	}
	if node.Is(Decorator) {
		return ""
	}
	return Field(field)
}

// isNoise reports syntax that the shape of the tree makes redundant.
func isNoise(n *syntax.Node) bool {
	if n.Named {
		return n.Is("comment", "line_comment", "block_comment", "line_continuation", "empty_statement", "EmptyStmt", "hash_bang_line")
	}
	return !n.Parent.Is("ERROR") && n.Is(",", ";", "(", ")", "[", "]", "{", "}", ".", "::", "@", "=>")
}

// isWrapper reports syntax that means just what is in it.
func isWrapper(n *syntax.Node) bool {
	return n.Is("parenthesized_expression", "ParenExpr", "expression_statement", "ExprStmt", "DeclStmt",
		"arguments", "argument_list", "annotation_argument_list", "decorated_definition", "modifiers", "case_pattern")
}

// isWord reports syntax that has no parts, unlike an empty list, which merely has none now.
func isWord(n *syntax.Node) bool {
	return len(n.Children) == 0 && !n.Is("BlockStmt", "CompositeLit", "FieldList", "block") || n.Is("regex")
}
