package codeblock_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pear/internal/agent/codeblock"
)

// ticks lets a raw string hold fences, written with ´.
func ticks(s string) string { return strings.ReplaceAll(s, "´", "`") }

func TestExtract(t *testing.T) {
	type files = []codeblock.File
	file := func(path, language, content string) codeblock.File {
		return codeblock.File{Path: path, Language: language, Content: ticks(content)}
	}
	a := files{file("src/a.ts", "ts", "x\n")}
	for name, c := range map[string]struct {
		answer string
		want   files
	}{
		"comment":           {"Here:\n´´´ts\n// src/a.ts\nx\n´´´\nDone.", a},
		"labelled comment":  {"´´´ts\n/* File: ./src/a.ts */\nx\n´´´", a},
		"fence word":        {"´´´ts src/a.ts\nx\n´´´", a},
		"fence colon":       {"´´´ts:src/a.ts\nx\n´´´", a},
		"fence attribute":   {"´´´ts title=\"src/a.ts\"\nx\n´´´", a},
		"fence path":        {"~~~src/a.ts\nx\n~~~", a},
		"caption":           {"### **´src/a.ts´**:\n\n´´´ts\nx\n´´´", a},
		"windows":           {"´´´ts\r\n// src\\a.ts\r\nx\r\n´´´\r\n", a},
		"in a list":         {"1. Write:\n   ´´´ts src/a.ts\n   x\n   ´´´", a},
		"never closed":      {"´´´ts src/a.ts\nx\n", a},
		"after thoughts":    {"<think>\n´´´ts src/a.ts\ndraft\n´´´\n</think>\n´´´ts src/a.ts\nx\n´´´", a},
		"spaces":            {"´´´py\n# path: my app/é.py\nx\n´´´", files{file("my app/é.py", "py", "x\n")}},
		"after a shebang":   {"´´´sh\n#!/bin/sh\n# run.sh\nx\n´´´", files{file("run.sh", "sh", "#!/bin/sh\nx\n")}},
		"empty file":        {"´´´python\n# pkg/__init__.py\n´´´", files{file("pkg/__init__.py", "python", "")}},
		"outside the tree":  {"´´´ts\n// ../../a.ts\nx\n´´´", files{file("../../a.ts", "ts", "x\n")}},
		"no path":           {"´´´go\n// Package a adds.\nx\n´´´\n´´´go\n//go:build linux\n´´´", files{file("", "go", "// Package a adds.\nx\n"), file("", "go", "//go:build linux\n")}},
		"joined":            {"´´´go a.go\n1\n´´´\n´´´go b.go\n2\n´´´\n´´´go\n// a.go (continued)\n3\n´´´", files{file("a.go", "go", "1\n3\n"), file("b.go", "go", "2\n")}},
		"longer fence":      {"´´´´md R.md\n´´´\nx\n´´´\n´´´´", files{file("R.md", "md", "´´´\nx\n´´´\n")}},
		"same fence nested": {"´´´md R.md\n´´´sh\nx\n´´´\nRun:\n´´´\ny\n´´´\n´´´\n´´´ts src/a.ts\nx\n´´´", files{file("R.md", "md", "´´´sh\nx\n´´´\nRun:\n´´´\ny\n´´´\n"), a[0]}},
		"commands":          {"´´´bash\nnpm test\n´´´\n´´´sh\n# ./run.sh\n$ ls\n´´´", nil},
		"output":            {"´´´\nok 3 tests\n´´´\na_test.go:\n´´´console\nFAIL\n´´´", nil},
		"diffs":             {"´´´diff a.go\n-x\n+y\n´´´\n´´´go a.go\n--- a/a.go\n+++ b/a.go\n´´´", nil},
		"excerpt":           {"´´´go a.go\n// ... existing code ...\nx\n´´´", nil},
	} {
		if diff := cmp.Diff(c.want, codeblock.Extract(ticks(c.answer))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestJSON(t *testing.T) {
	for answer, want := range map[string]string{
		` {"a": 1} `: `{"a": 1}`,
		"Like {\"type\": \"object\"}:\n´´´json\n{\"a\": 1}\n´´´\nOK?": `{"a": 1}`,
		`See [1] and {x}: {"a": "}"} is it.`:                          `{"a": "}"}`,
		"<think>{\"draft\": true}</think>\n[1]":                       `[1]`,
		`{"a": "´´´json\n{}\n´´´"}`:                                   `{"a": "´´´json\n{}\n´´´"}`,
		`{"tasks": [{"id": 1}, {"id"`:                                 `{"tasks": [{"id": 1}, {"id"`,
		`{"tasks": [{"id": 1},], "notes": []}`:                        `{"tasks": [{"id": 1},], "notes": []}`,
		"no document":                                                 "no document",
	} {
		if got := codeblock.JSON(ticks(answer)); got != ticks(want) {
			t.Errorf("JSON(%q) = %q, want %q", answer, got, want)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add(ticks("a.md\n´´´md\n#!x\n// a.go\n\n´´´\n{\"a\": [1]}\n´´´\n´´´"))
	f.Fuzz(func(t *testing.T, answer string) {
		for _, file := range codeblock.Extract(answer) {
			if len(file.Content) > len(answer) || strings.Contains(file.Path, "\n") {
				t.Errorf("%+v is not from the answer", file)
			}
		}
		if got := codeblock.JSON(answer); got != answer && !json.Valid([]byte(got)) {
			t.Errorf("JSON gave %q, which is neither a document nor the answer", got)
		}
	})
}
