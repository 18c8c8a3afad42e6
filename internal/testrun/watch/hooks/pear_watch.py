"""Python loads this before each program of a watched command; see watch.go."""

import os
import sys

_HERE = os.path.dirname(__file__)


def _command():
    if hasattr(sys, "orig_argv"):
        return sys.orig_argv
    import ctypes  # Before 3.10, only the C interface has the name after -m.

    count, words = ctypes.c_int(), ctypes.POINTER(ctypes.c_wchar_p)()
    ctypes.pythonapi.Py_GetArgcArgv(ctypes.byref(count), ctypes.byref(words))
    return words[: count.value]


def _meet():
    if sys.argv[0] in ("", "-", "-c"):
        return
    command = _command()
    count = len(command) - len(sys.argv) + 1
    name = os.path.basename(command[count - 1])
    meet = ["sh", os.path.join(_HERE, "..", "meet.sh"), name, str(count), sys.executable, *command[1:]]
    if os.spawnv(os.P_WAIT, "/bin/sh", meet) == 0:
        os._exit(0)


_meet()
