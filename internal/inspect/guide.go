package inspect

// Guide tells a model how to write assertions.
const Guide = `An assertion has an id, a type, a target (a path from the project's root), a message, and an "assertion" object with its type's fields (? is optional):

- file_exists: type? ("file" or "directory")
- file_contains: content, match? ("literal" or "regex")
- pattern_match: pattern, operator? ("present" or "absent"), flags?
- json_property: path (dotted, with numbers for list positions), operator ("exists", "equals", "contains" or "matches"), value
- export_exists: exports, as [{"name": "total"}]
- import_exists: imports, as [{"module": "./money", "names": ["round"]}]; names? are the exporter's
- function_signature: function_name (or Type.method), parameters? (all the names, in order), async? (true or false)
- class_structure: class_name (also a struct, interface or trait), methods?, properties? (lists of names), extends?
- ipc_handler_registered: handlers (Electron ipcMain channels)
- css_selector_exists: selectors

Patterns are JavaScript's. Exports, imports, functions and classes are read from the syntax of TypeScript, JavaScript, Go, Python or Rust. A missing target fails every type.`
