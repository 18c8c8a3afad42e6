"""Imports a checkout's code where an editable install points at the folder that it is a copy of.

Pear defines FOLDERS above this text: the checkout, and then those folders.
"""
import os
import sys
from importlib.machinery import PathFinder


def redirect(path):
    """Moves a path to the checkout, unless it is that of an installed package."""
    if not any(part in path for part in ("site-packages", "dist-packages", "/lib/python")):
        for origin in FOLDERS[1:]:
            if (path + os.sep).startswith(origin + os.sep):
                return FOLDERS[0] + path[len(origin):]
    return path


class Redirector:
    """Finds in the checkout what an editable install's own finder would find outside it."""

    @staticmethod
    def find_spec(name, path=None, target=None):
        for finder in sys.meta_path if path is None else ():
            spec = "editable" in repr(finder).lower() and finder.find_spec(name, None)
            if spec and spec.origin and redirect(spec.origin) != spec.origin:
                home = os.path.dirname(redirect(spec.origin))
                return PathFinder.find_spec(name, [os.path.dirname(home) if spec.submodule_search_locations else home])
        return None


def run_the_next():
    """Runs the sitecustomize that this one is in front of, if there is one."""
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", sys.path[sys.path.index(here) + 1:])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


sys.path[:] = map(redirect, sys.path)
sys.meta_path.insert(0, Redirector)
run_the_next()
