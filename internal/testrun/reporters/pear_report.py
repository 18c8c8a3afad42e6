"""Reports a pytest run to Pear, one event a line; see stream.go."""
import builtins
import functools
import json
import os
import pathlib
import re
import sys
import time
import unittest

import pytest

HERE = os.path.dirname(__file__)
with open(os.path.join(HERE, "job.json"), encoding="utf-8") as job:
    JOB = json.load(job)
ROOT = JOB["root"] + os.sep
SOURCES = {ROOT + name for name in JOB["sources"] or ()}
ASSERTIONS = [(owner, name) for owner in (unittest.TestCase, pytest) for name in vars(owner) if re.search("(?i)assert|^(fail|raises|warns|approx)$", name)]
EVENTS = open(os.path.join(HERE, "events.jsonl"), "a", encoding="utf-8", buffering=1)


def emit(event, dumps=json.dumps, **fields):
    EVENTS.write(dumps(dict(fields, event=event)) + "\n")


@functools.lru_cache(maxsize=None)
def borrows_from_tests(file):
    """Whether a changed file names a library whose values can be made to equal anything."""
    with open(file, encoding="utf-8", errors="replace") as source:
        return bool(re.search(r"\b(mock|pytest)\b", source.read()))


def equals_everything(value, file, depth=3):
    """Whether a value from a file, or a part of it, says that it equals two unlike things."""
    code = getattr(type(value).__eq__, "__code__", None)
    borrowed = any(str(kind.__module__).startswith(("unittest.mock", "_pytest.")) for kind in type(value).__mro__)
    if code and (code.co_filename in SOURCES or type(value).__name__ == "_ANY") or borrowed and borrows_from_tests(file):
        for a, b in (-98765, 43210), (-9.87, 4.32), ("\0a", "\0b"), ([()], [{}]), ({0: ()}, {1: ()}), (object(), object()):
            try:
                if all(type(answer) in (bool, int) and answer for answer in (value == a, value == b)):
                    return True
            except Exception:
                pass
    if issubclass(type(value), dict):  # isinstance would wake a lazy object
        parts = dict.values(value)
    elif type(value) in (list, tuple) or issubclass(type(value), tuple) and hasattr(type(value), "_fields"):
        parts = value
    else:
        parts = vars(value).values() if hasattr(type(value), "__dataclass_fields__") and hasattr(value, "__dict__") else ()
    return depth > 0 and any(equals_everything(part, file, depth - 1) for part, _ in zip(parts, range(20)))


class Watch:
    """Looks at what changed code returns to other code. Each call costs time, so it rations them."""

    def __init__(self):
        self.began, self.spent = time.perf_counter(), 0

    def start(self, item):
        allowance = min(20000, 200000 + int((time.perf_counter() - self.began) * 50000) - self.spent)
        if SOURCES and allowance > 0 and sys.getprofile() is None:
            self.item, self.limit = item, self.spent + allowance
            sys.setprofile(self)

    def stop(self):
        if sys.getprofile() is self:
            sys.setprofile(None)

    def __call__(self, frame, event, value):
        self.spent += 1
        if event == "return" and frame.f_code.co_filename in SOURCES and frame.f_back:
            code, caller = frame.f_code, frame.f_back.f_code.co_filename
            if value is True and code.co_argcount:  # It may be answering for a value that reached the test some other way.
                value = frame.f_locals.get(code.co_varnames[0])
                value = value if getattr(type(value).__eq__, "__code__", None) is code else True
            in_test = "test" in caller[len(ROOT):] and caller not in SOURCES or caller == unittest.case.__file__
            if in_test and equals_everything(value, code.co_filename):
                self.item.user_properties.append(("wildcard", "%s:%d" % (frame.f_code.co_filename[len(ROOT):], frame.f_lineno)))
                self.stop()
        if self.spent > self.limit:
            self.stop()


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config, args):
    """The coverage of a selection says nothing, and its report takes longer than its tests."""
    if JOB["selected"] and hasattr(early_config.known_args_namespace, "no_cov"):
        early_config.known_args_namespace.no_cov = True
        args.append("--no-cov")
    yield


def pytest_collection_modifyitems(config, items):
    if JOB["spared"]:
        spared = {ROOT + test for test in JOB["spared"]}
        items[:] = [item for item in items if os.path.normpath(os.path.join(str(config.rootdir), item.nodeid.partition("::")[0])) + "::" + item.nodeid.partition("::")[2] not in spared]
    if JOB["names"]:
        items[:] = [item for item in items if any(name in item.nodeid for name in JOB["names"])]


if JOB["only"] and int(pytest.__version__.split(".")[0]) >= 7:
    ONLY = {*JOB["only"], *(str(folder) for file in JOB["only"] for folder in pathlib.Path(file).parents)}

    def pytest_ignore_collect(collection_path):
        if str(collection_path) in ONLY or collection_path.name == "__init__.py":
            return None
        return collection_path.suffix == ".py" or collection_path.is_dir() or None


def skipped_by(excinfo):
    """The changed file that raised a skip, if one did."""
    if excinfo and excinfo.typename in ("Skipped", "SkipTest", "XFailed"):
        for entry in excinfo.traceback:
            if str(entry.path) in SOURCES:
                return "%s:%d" % (str(entry.path)[len(ROOT):], entry.lineno + 1)
    return None


def replaced_assertions():
    """Yields the assertions whose code now comes from a changed file, whatever values they let through."""
    for owner, name in ASSERTIONS:
        code = getattr(getattr(owner, name, None), "__code__", None)
        if code and code.co_filename in SOURCES:
            yield code.co_filename, "%s replaced the assertion %s" % (code.co_filename, name)


def replaced_helpers():
    """Yields the functions of the tests' own modules whose code now comes from a changed file."""
    for module in list(sys.modules.values()):
        names = vars(module) if type(module) is type(sys) else {}
        file = names.get("__file__") or ""
        if not file.startswith(ROOT) or file in SOURCES or "test" not in file[len(ROOT):] or "site-packages" in file:
            continue
        for name, value in list(names.items()):
            if type(value) is type(emit) and value.__code__.co_filename in SOURCES:
                with open(file, encoding="utf-8", errors="replace") as source:
                    if re.search(r"(\A|\n\n)def %s\(" % name, source.read()):
                        yield file, "%s replaced the function %s" % (value.__code__.co_filename, name)


class Observer:
    """Runs beside the tests, which pytest-xdist puts in other processes."""

    watch = Watch()

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self, item):
        self.watch.start(item)
        yield
        self.watch.stop()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        item.user_properties.append(("skipped_by", skipped_by(call.excinfo)))
        yield

    def pytest_sessionfinish(self):
        for file, output in (*replaced_assertions(), *replaced_helpers()):
            emit("break", file=file, output=output)


class Places:
    """Tells the probes for whose sake code runs; see package reach."""

    def __init__(self, config):
        self.root = str(config.rootdir)

    def file(self, node):
        return os.path.normpath(os.path.join(self.root, node.nodeid.partition("::")[0]))

    def pytest_collectstart(self, collector):
        REACH.enter(self.file(collector) if isinstance(collector, (pytest.Module, pytest.Class)) else "")

    def pytest_collectreport(self):
        REACH.enter("")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item):
        """Tests that share a fixture may pass state through it, so they count as one."""
        fixtures = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
        scopes = {each.scope for overloads in fixtures.values() for each in overloads}
        names = item.nodeid.partition("::")[2].partition("[")[0].split("::")
        if "module" in scopes or not names[0]:
            names = []
        elif "class" in scopes:
            names = names[:1]
        REACH.enter("::".join([self.file(item), *names]))
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef):
        place = REACH.place
        if fixturedef.scope in ("session", "package"):
            REACH.enter("")
        elif fixturedef.scope == "module":
            REACH.enter(place.partition("::")[0])
        yield
        REACH.enter(place)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self):
        REACH.enter("")


if JOB["prelude"]:
    exec(JOB["prelude"], {})
    REACH = builtins._pear_reach
    REACH.enter("")


class Reporter:
    def __init__(self, config):
        self.root, self.results, self.finished = str(config.rootdir), {}, 0

    def place(self, nodeid):
        file, _, name = nodeid.partition("::")
        return {"file": os.path.join(self.root, file), "titles": [name] if name else []}

    def pytest_collectstart(self, collector):
        if isinstance(collector, pytest.Module):
            emit("start", **self.place(collector.nodeid))

    def pytest_collectreport(self, report):
        emit("stop", **self.place(report.nodeid))
        if report.failed:
            emit("unloaded", output=report.longreprtext[-20000:], **self.place(report.nodeid))

    def pytest_runtest_logstart(self, nodeid):
        emit("start", **self.place(nodeid))

    def pytest_runtest_logreport(self, report):
        if report.when == "setup" and self.results.get(report.nodeid, {}).get("again"):
            del self.results[report.nodeid]
        result = self.results.setdefault(report.nodeid, {"status": "skipped", "output": ""})
        result.update((key, value) for key, value in report.user_properties if key in ("wildcard", "skipped_by") and value)
        if report.outcome == "rerun":
            result["again"] = True
        elif report.failed:
            result.update(status="failed", output=result["output"] + report.longreprtext[-20000:])
        elif report.when == "call" and result["status"] != "failed":
            result["status"] = "passed" if report.passed and not hasattr(report, "wasxfail") else "skipped"

    def pytest_runtest_logfinish(self, nodeid, location):
        if self.results.get(nodeid, {}).get("again"):  # Only a test's last try counts.
            del self.results[nodeid]
            return
        self.finished += 1
        here = location[0] == nodeid.partition("::")[0] and location[1] is not None
        emit("test", line=location[1] + 1 if here else 0, **self.place(nodeid), **self.results.pop(nodeid, {"status": "skipped"}))

    def pytest_sessionfinish(self, session):
        if self.finished >= session.testscollected:
            emit("end")


def pytest_configure(config):
    config.pluginmanager.register(Observer())
    if JOB["prelude"]:
        config.pluginmanager.register(Places(config))
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Reporter(config))
