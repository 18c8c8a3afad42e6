package locked

import (
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"
)

func TestDecodingHidesNoChange(t *testing.T) {
	wide := func(s string) string {
		return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s))(t)
	}
	const (
		mark   = "\ufeff"
		latin  = "# coding: latin-1\ndef test_name():\n    assert name() == 'caf"
		script = "test('sum', () => { expect(sum()).toBe("
	)
	for name, c := range map[string]struct {
		path, old, now string
		free           bool
	}{
		"a test gains a mark and CRLF": {"a.test.js", script + "1) })\n", mark + script + "1) })\r\n", true},
		"a Latin-1 file gains a test":  {"test_a.py", latin + "\xe9'\n", latin + "\xe9'\n\ndef test_more():\n    assert more()\n", true},
		"Latin-1 data gains a row":     {"tests/a.csv", "caf\xe9\n", "caf\xe9\nth\xe9\n", true},
		"UTF-16 data gains a row":      {"tests/a.csv", wide("a\r\n"), wide("a\r\nb\r\n"), true},
		"marked JSON gains a row":      {"tests/a.json", mark + `[{"a": 1}]`, mark + `[{"a": 1}, {"a": 2}]`, true},

		"a Latin-1 letter in a test":   {"test_a.py", latin + "\xe9'\n", latin + "\xe8'\n", false},
		"a Latin-1 letter in a script": {"a.test.js", script + "'\xe9') })\n", script + "'\xe8') })\n", false},
		"a Latin-1 letter in data":     {"tests/a.csv", "caf\xe9\n", "caf\xe8\n", false},
		"a Latin-1 letter in JSON":     {"tests/a.json", "[\"caf\xe9\"]", "[\"caf\xe8\"]", false},
		"a number in a UTF-16 test":    {"a.test.ts", wide(script + "1) })\n"), wide(script + "2) })\n"), false},
		"data loses its mark":          {"tests/a.csv", mark + "a\n", "a\n", false},
		"data is no longer UTF-16":     {"tests/a.csv", wide("a\n"), "a\n", false},
		"binary data like UTF-16":      {"tests/a.pcm", "\xff\xfe\x01\xdc", "\xff\xfe\x02\xdc", false},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, &txtar.Archive{Files: []txtar.File{{Name: c.path, Data: []byte(c.old)}}})
			head := p.with(t, map[string]string{c.path: c.now})
			edits := open(must(Compare(t.Context(), p.ws, p.base, head, nothingUnlocked))(t), nothingUnlocked)
			if free := len(edits) == 0; free != c.free {
				t.Errorf("free = %v, with the edits %+v", free, edits)
			}
		})
	}
}
