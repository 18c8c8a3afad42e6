package locked

import (
	"testing"

	"golang.org/x/tools/txtar"
)

func TestIntrusive(t *testing.T) {
	p := newProject(t, txtar.Parse([]byte("-- tests/test_old.py --\ndef test_old():\n    assert 1\n")))
	const python, golang = "import shop\n\ndef test_new(monkeypatch):\n    ", "package a\n\nfunc TestNew(t *testing.T) {\n\t"
	for _, c := range []struct {
		path, source string
		intrusive    bool
	}{
		{"tests/test_new.py", python + "assert shop.price(1) == 2\n", false},
		{"tests/test_new.py", python + "cart = shop.Cart()\n    cart.items[0] = 1\n", false},
		{"tests/test_new.py", python + "monkeypatch.setattr(shop, 'price', abs)\n", false},
		{"tests/test_new.py", python + "with patch('shop.price'):\n        pass\n", false},
		{"tests/test_new.py", python + "shop.price = abs\n", true},
		{"tests/test_new.py", python + "alias = shop\n    alias.price = abs\n", true},
		{"tests/test_new.py", python + "patch('shop.price').start()\n", true},
		{"tests/test_new.py", python + "vars(shop).update(price=abs)\n", true},
		{"tests/test_new.py", python + "pass\n\nshop.configure()\n", true},
		{"tests/conftest.py", "import pytest\n\n@pytest.fixture\ndef cart():\n    return []\n", false},
		{"tests/conftest.py", "import pytest\n\n@pytest.fixture(autouse=True)\ndef cart():\n    pass\n", true},
		{"tests/shop.py", "def price(n):\n    return 2\n", true},
		{"a/new_test.go", golang + "got := 1\n\tgot = Sum(got)\n}\n", false},
		{"a/new_test.go", golang + "now = fake\n}\n", true},
		{"a/new_test.go", golang + "}\n\nfunc init() {}\n", true},
	} {
		head := p.with(t, map[string]string{c.path: c.source})
		result := must(Compare(t.Context(), p.ws, p.base, head, Options{Unlocked: func(string) bool { return false }}))(t)
		if result.Intrusive != c.intrusive {
			t.Errorf("got %v for %s:\n%s", result.Intrusive, c.path, c.source)
		}
	}
}
