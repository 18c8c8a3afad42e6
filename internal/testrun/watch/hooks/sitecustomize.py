"""Loads Pear's hook, and then the sitecustomize that this file hides."""

import importlib.machinery
import importlib.util
import os
import sys

import pear_watch  # noqa: F401

_others = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
_hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", _others)
if _hidden and _hidden.loader:
    _hidden.loader.exec_module(importlib.util.module_from_spec(_hidden))
