package locked

import (
	"testing"

	"pear/internal/testrun"
)

func TestCutNewTests(t *testing.T) {
	cases := []struct {
		name, path, older, source, unwanted, wanted string
		want                                        string // empty if it cannot be done
	}{
		{
			name: "a call", path: "a.test.js", unwanted: "bad", wanted: "good",
			source: "import x from 'x';\ntest('bad', () => {\n  x();\n});\ntest('good', () => {});\n",
			want:   "import x from 'x';\ntest('good', () => {});\n",
		},
		{
			name: "a call on a shared line", path: "a.test.js", unwanted: "bad", wanted: "good",
			source: "test('bad', () => {}); test('good', () => {});\n",
			want:   "test('good', () => {});\n",
		},
		{
			name: "a decorated function", path: "test_a.py", unwanted: "test_bad", wanted: "test_good",
			source: "import pytest\n\n@pytest.mark.slow\ndef test_bad():\n    assert f()\n\ndef test_good():\n    assert g()\n",
			want:   "import pytest\n\ndef test_good():\n    assert g()\n",
		},
		{
			name: "a class goes with its last test", path: "test_a.py", unwanted: "TestA::test_bad", wanted: "test_good",
			source: "def test_good():\n    assert g()\n\nclass TestA:\n    def test_bad(self):\n        assert f()\n",
			want:   "def test_good():\n    assert g()\n",
		},
		{
			name: "a case of a test that stays", path: "test_a.py", unwanted: "test_a[1]", wanted: "test_a[2]",
			source: "@pytest.mark.parametrize('n', [1, 2])\ndef test_a(n):\n    assert f(n)\n",
		},
		{
			name: "an older test", path: "test_a.py", unwanted: "test_old", wanted: "test_good",
			older:  "def test_old():\n    assert f()\n",
			source: "def test_old():\n    assert f()\n\ndef test_good():\n    assert g()\n",
		},
		{name: "an unknown language", path: "a_spec.rb", unwanted: "bad", wanted: "good", source: "it('bad') {}\nit('good') {}\n"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			named := func(name string) []testrun.Test { return []testrun.Test{{Name: name, File: c.path}} }
			got, ok := CutNewTests(c.path, c.older, c.source, named(c.unwanted), named(c.wanted))
			if ok != (c.want != "") || ok && got != c.want {
				t.Errorf("got %q, %v; want %q", got, ok, c.want)
			}
		})
	}
}
