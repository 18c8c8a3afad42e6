"""Copies to a new virtual environment what this Python has for testing, and no manifest names.

Its arguments are the environment, a pattern for the names of such tools, and the names
of the project's own packages, which are carried if they are editable and did not build.
"""
import os
import re
import shutil
import subprocess
import sys
from importlib import metadata

VENV, TOOLS, OWN = sys.argv[1], sys.argv[2], sys.argv[3:]
PYTHON = os.path.join(VENV, "bin", "python")
SITE = os.path.join(VENV, "lib", "python%d.%d" % sys.version_info[:2], "site-packages")


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def by_name(path: "list[str]") -> "dict[str, metadata.Distribution]":
    found = reversed(list(metadata.distributions(path=[entry for entry in path if entry])))
    return {canonical(package.metadata["Name"] or ""): package for package in found}


def files_of(package: metadata.Distribution, name: str) -> "list[str]":
    """Lists a package's files. A system's package may have no list, and is then taken by its top folders."""
    if package.read_text("RECORD"):
        return [str(file) for file in package.files or [] if not str(file).endswith(".pyc")]
    tops = (package.read_text("top_level.txt") or name.replace("-", "_")).split()
    return tops + [top + ".py" for top in tops] + [os.path.basename(getattr(package, "_path"))]


def copy(package: metadata.Distribution, name: str) -> None:
    for file in files_of(package, name):
        original, target = str(package.locate_file(file)), os.path.join(SITE, file)
        if file.startswith(".."):  # A program, which may be a launcher or a binary.
            target = os.path.join(VENV, "bin", os.path.basename(file))
        if os.path.isdir(original):
            shutil.copytree(original, target, dirs_exist_ok=True)
        elif os.path.isfile(original) and not os.path.lexists(target):
            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.copy(original, target)


def write_launchers(package: metadata.Distribution) -> None:
    """Has a tool's programs start the new environment's Python."""
    for point in package.entry_points:
        if point.group == "console_scripts":
            module, _, function = point.value.split("[")[0].strip().partition(":")
            launcher = os.path.join(VENV, "bin", point.name)
            with open(launcher, "w") as script:
                script.write("#!/bin/sh\n'''exec' \"%s\" \"$0\" \"$@\"\n' '''\n" % PYTHON)
                script.write("import sys, %s\nsys.exit(%s.%s())\n" % (module, module, function))
            os.chmod(launcher, 0o755)


def main() -> None:
    if not os.path.isdir(SITE):  # It is another version of Python.
        return
    path = subprocess.check_output([PYTHON, "-c", "import sys; print(*sys.path, sep='\\n')"], text=True)
    here, visible, installed = by_name(sys.path), by_name(path.splitlines()), by_name([SITE])
    # A plug-in may need what the change has removed, and the project's own pytest comes with its own.
    wanted = [name for name in here if re.match(TOOLS, name) and name not in installed]
    if "pytest" in installed:
        wanted = [name for name in wanted if not name.startswith("pytest-") or name in ("pytest-cov", "pytest-xdist")]
    editable = [name for name in OWN if name in here and '"editable"' in (here[name].read_text("direct_url.json") or "")]
    done = set(installed)
    while wanted or editable:
        is_tool = bool(wanted)
        name = (wanted or editable).pop()
        if name in done or name not in here:
            continue
        done.add(name)
        if name not in visible:
            copy(here[name], name)
        write_launchers(here[name])
        for line in (here[name].requires or []) if is_tool else []:
            if "extra" not in line:
                wanted.append(canonical(re.split(r"[^\w.-]", line)[0]))


main()
