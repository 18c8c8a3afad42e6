"""Reports the results of unittest, and so of Django's runner, to Pear. Python loads it as it starts."""

from __future__ import annotations

import atexit
import builtins
import inspect
import json
import os
import sys
import traceback
import unittest
from typing import Any

_EVENTS = os.path.join(os.path.dirname(__file__), "events.jsonl")
_run = unittest.TextTestRunner.run
with open(os.path.join(os.path.dirname(__file__), "job.json"), encoding="utf-8") as _file:
    _JOB = json.load(_file)
_REACH: Any = None
if _JOB["prelude"] and os.environ.get("PEAR_UNITTEST"):
    exec(_JOB["prelude"], {})
    _REACH = getattr(builtins, "_pear_reach")
    _REACH.enter("")
    atexit.register(_REACH.enter, "")  # This process may be a helper, which runs no test.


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


def _narrow(suite: Any, job: dict[str, Any]) -> None:
    """Takes out the tests that a job does not want."""
    only, spared = set(job["only"]), {os.path.join(job["root"], test) for test in job["spared"] or ()}

    def wanted(test: Any) -> bool:
        if isinstance(test, unittest.TestSuite):
            test._tests[:] = filter(wanted, test._tests)
            return True
        place = _place(test)
        return type(test).__name__ == "_FailedTest" or place["file"] in only and "::".join([place["file"], *place["titles"]]) not in spared

    wanted(suite)


def _tell_places(reach: Any) -> None:
    """Tells the probes for whose sake code runs. The tests of a class share its set-up, and so count as one."""

    def before(name: str, whole_file: bool) -> None:
        original = getattr(unittest.TestSuite, name)

        def wrapper(self: Any, test: Any, result: Any) -> Any:
            place = _place(test)
            own = [] if whole_file or "::" not in place["titles"][0] else [type(test).__name__]
            if not whole_file or type(test).__module__ != getattr(result._previousTestClass, "__module__", None):
                reach.enter("::".join([place["file"], *own]))
            return original(self, test, result)

        setattr(unittest.TestSuite, name, wrapper)

    before("_handleModuleFixture", True)
    before("_handleClassSetUp", False)


def _reporting_run(self: Any, suite: Any) -> Any:
    if not os.environ.pop("PEAR_UNITTEST", ""):  # A test may start unittest again.
        return _run(self, suite)
    make = self._makeResult
    if _JOB["only"]:
        _narrow(suite, _JOB)
    if _REACH:
        _tell_places(_REACH)

    def make_watched() -> Any:
        result = make()
        _watch(result)
        return result

    self._makeResult, self.failfast = make_watched, False
    result = _run(self, suite)
    if _REACH:
        _REACH.enter("")
    _write(event="end")
    return result


setattr(unittest.TextTestRunner, "run", _reporting_run)
