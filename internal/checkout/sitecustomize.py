"""Keeps Python within a checkout: it imports the checkout's code, and pip installs there.

Pear defines PEAR above this text, with the paths that are used below.
"""
import os
import sys
from importlib.machinery import PathFinder


def redirect(path: str) -> str:
    """Moves a path to the checkout, unless it is that of an installed package."""
    if not any(part in path for part in ("site-packages", "dist-packages", "/lib/python")):
        for origin in PEAR["origins"]:
            if (path + os.sep).startswith(origin + os.sep):
                return PEAR["checkout"] + path[len(origin):]
    return path


def is_shared() -> bool:
    """Tells the user's own Python from a copy, and from an environment that a program here has just made."""
    if sys.prefix.startswith(PEAR["slot"] + os.sep):
        return False
    try:
        return os.path.getctime(os.path.join(sys.prefix, "pyvenv.cfg")) < os.path.getctime(PEAR["taken"])
    except OSError:
        return True


SHARED = is_shared()
# The layer holds one folder for each Python, laid out as a virtual environment.
PREFIX = os.path.join(PEAR["layer"], sys.prefix.strip(os.sep).replace(os.sep, "-"))
VERSION = "python%d.%d" % sys.version_info[:2]


def use_layer() -> None:
    """Puts what was installed in the layer ahead of the user's packages."""
    packages = os.path.join(PREFIX, "lib", VERSION, "site-packages")
    if not os.path.isdir(packages):
        return
    import site

    known = len(sys.path)
    site.addsitedir(packages)
    added, sys.path[known:] = sys.path[known:], []
    first = next((i for i, path in enumerate(sys.path) if path.endswith("-packages")), known)
    sys.path[first:first] = added


def install_in_layer() -> None:
    """Has pip take the layer for a virtual environment, outside which it changes nothing."""
    import site

    os.makedirs(os.path.join(PEAR["layer"], "bin"), exist_ok=True)
    os.makedirs(os.path.join(PREFIX, "lib", VERSION, "site-packages"), exist_ok=True)
    for name, target in (("bin", os.path.join("..", "bin")), ("lib64", "lib")):
        if not os.path.lexists(os.path.join(PREFIX, name)):
            os.symlink(target, os.path.join(PREFIX, name))
    with open(os.path.join(PREFIX, "pyvenv.cfg"), "w") as settings:
        settings.write("include-system-site-packages = true\n")
    sys.prefix = sys.exec_prefix = PREFIX
    os.environ["PYTHONUSERBASE"] = PREFIX
    site.USER_BASE = site.USER_SITE = None
    sys.modules.pop("sysconfig", None)  # It has read the old prefix.


class Redirector:
    """Finds in the checkout what an editable install's own finder would find outside it."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> object:
        if name == "pip._internal.cli.main" and SHARED:
            install_in_layer()
        for finder in sys.meta_path if path is None else ():
            spec = "editable" in repr(finder).lower() and finder.find_spec(name, None)
            if spec and spec.origin and redirect(spec.origin) != spec.origin:
                home = os.path.dirname(redirect(spec.origin))
                return PathFinder.find_spec(name, [os.path.dirname(home) if spec.submodule_search_locations else home])
        return None


def run_the_next() -> None:
    """Runs the sitecustomize that this one is in front of, if there is one."""
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", sys.path[sys.path.index(here) + 1:])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


if SHARED:
    use_layer()
sys.path[:] = map(redirect, sys.path)
sys.meta_path.insert(0, Redirector)
run_the_next()
