"""Reports the results of unittest, and so of Django's runner, to Pear. Python loads it as it starts."""

from __future__ import annotations

import inspect
import json
import os
import sys
import traceback
import unittest
from typing import Any

_EVENTS = os.path.join(os.path.dirname(__file__), "events.jsonl")
_run = unittest.TextTestRunner.run


def _write(**event: Any) -> None:
    with open(_EVENTS, "a", encoding="utf-8") as events:
        events.write(json.dumps(event) + "\n")


def _place(test: Any) -> dict[str, Any]:
    """Names a test as pytest does."""
    method = getattr(test, "_testMethodName", str(test))
    if hasattr(test, "_dt_test"):
        return {"file": test._dt_test.filename or "", "titles": [test._dt_test.name]}
    try:
        line = inspect.unwrap(getattr(test, method)).__code__.co_firstlineno
    except (AttributeError, ValueError):
        line = 0
    file = getattr(sys.modules.get(type(test).__module__), "__file__", "") or ""
    return {"file": os.path.abspath(file), "titles": [type(test).__name__ + "::" + method], "line": line}


def _watch(result: Any) -> None:
    """Wraps the methods by which a result hears of each test."""
    outcomes: dict[int, dict[str, str]] = {}

    def note(name: str, status: str) -> None:
        original = getattr(result, name)

        def wrapper(test: Any, *details: Any) -> Any:
            error = next((each for each in details if isinstance(each, tuple)), None)
            output = "".join(traceback.format_exception(*error)) if error else ""
            if type(test).__name__ == "_FailedTest":
                _write(event="unloaded", file=test._testMethodName.replace(".", "/") + ".py", output=output)
            elif not isinstance(test, unittest.TestCase):
                if error:
                    _write(event="break", file="", output=output)
            elif (error or name != "addSubTest") and outcomes.get(id(test), {}).get("status") != "failed":
                outcomes[id(test)] = {"status": status, "output": output}
            return original(test, *details)

        setattr(result, name, wrapper)

    for name in ("addError", "addFailure", "addSubTest", "addUnexpectedSuccess"):
        note(name, "failed")
    note("addSuccess", "passed")
    note("addSkip", "skipped")
    note("addExpectedFailure", "skipped")
    start, stop = result.startTest, result.stopTest

    def started(test: Any) -> None:
        _write(event="start", **_place(test))
        start(test)

    def stopped(test: Any) -> None:
        stop(test)
        if type(test).__name__ not in ("_FailedTest", "ModuleSkipped"):
            _write(event="test", **_place(test), **outcomes.pop(id(test), {"status": "skipped"}))

    result.startTest, result.stopTest = started, stopped


def _reporting_run(self: Any, suite: Any) -> Any:
    if not os.environ.pop("PEAR_UNITTEST", ""):  # A test may start unittest again.
        return _run(self, suite)
    make = self._makeResult

    def make_watched() -> Any:
        result = make()
        _watch(result)
        return result

    self._makeResult, self.failfast = make_watched, False
    result = _run(self, suite)
    _write(event="end")
    return result


setattr(unittest.TextTestRunner, "run", _reporting_run)
