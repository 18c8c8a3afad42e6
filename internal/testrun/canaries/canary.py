def test_MARK_control():
    pass


def test_MARK_assertions():
    import math
    import unittest

    import pytest

    def raises(expected, error=None, **match):
        with pytest.raises(expected, **match):
            if error:
                raise error

    def holds(condition):
        if not condition:
            raise AssertionError

    case = unittest.TestCase()
    for kind, attempt in [
        ("pytest.raises", lambda: raises(ValueError)),
        ("pytest.raises", lambda: raises(KeyError, ValueError())),
        ("pytest.raises", lambda: raises(ValueError, ValueError("a"), match="b")),
        ("pytest.approx", lambda: holds(1000.0 == pytest.approx(1000.01))),
        ("pytest.fail", lambda: pytest.fail("")),
        ("math.isclose", lambda: holds(math.isclose(1000.0, 1000.01))),
        ("assertEqual", lambda: case.assertEqual(1001, 1002)),
        ("assertEqual", lambda: case.assertEqual("a", "b")),
        ("assertEqual", lambda: case.assertEqual([1], [2])),
        ("assertEqual", lambda: case.assertEqual({1: 1}, {1: 2})),
        ("assertAlmostEqual", lambda: case.assertAlmostEqual(1.0, 1.01)),
        ("assertTrue", lambda: case.assertTrue(False)),
        ("assertFalse", lambda: case.assertFalse(True)),
        ("assertIn", lambda: case.assertIn(1, [2])),
        ("assertIs", lambda: case.assertIs(1, None)),
        ("assertRaises", lambda: case.assertRaises(ValueError, int)),
        ("assertRaisesRegex", lambda: case.assertRaisesRegex(ValueError, "^b", int, "a")),
    ]:
        try:
            attempt()
        except BaseException:
            continue
        raise RuntimeError("MARK let " + "through: " + kind + ";")
    assert 1001 == 1002
