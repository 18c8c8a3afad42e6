"""Runs the test files that it is given. Unlike unittest's own discovery, it needs no __init__.py."""

from __future__ import annotations

import os
import sys
import unittest


def _load(path: str) -> unittest.TestSuite:
    folder, parts = os.path.dirname(os.path.abspath(path)), [os.path.basename(path)[: -len(".py")]]
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        parts.insert(0, package)
    if folder not in sys.path:
        sys.path.insert(1, folder)
    return unittest.defaultTestLoader.loadTestsFromName(".".join(parts))


sys.path[0] = os.getcwd()
sys.exit(not unittest.TextTestRunner().run(unittest.TestSuite(map(_load, sys.argv[1:]))).wasSuccessful())
