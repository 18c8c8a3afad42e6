import builtins
import os
import sys
from os import O_APPEND, O_WRONLY, close, getpid, kill, stat, write
from os import open as open_file

FOR_CALLERS, FOR_ALL = 1, 2  # as syntax.Keeping


def append(path, text):
    try:
        file = open_file(path, O_WRONLY | O_APPEND)
        write(file, text.encode("utf-8", "replace"))
        close(file)
    except OSError:
        pass


class Reach:
    """Logs each function once for each test. A probe calls it only while its flag is up."""

    def __init__(self):
        self.flags, self.lowered, self.keepers, self.rearmed = {}, [], {}, {}
        self.reached, self.children, self.announced, self.probed = {}, set(), 0, set()
        self.become_child()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self.become_child)

    def become_child(self):
        """Until a runner says otherwise, this process works for the test that started it, and for any during which it lives."""
        self.owner, self.place, self.introduced, self.reached = False, os.environ.get("PEAR_PLACE", ""), False, {}
        self.rearm(True)

    def load(self, file, size):
        flags = self.flags.setdefault(file, [1] * size)
        setattr(builtins, "_pear_" + file, flags)
        self.probed.add(sys._getframe(1).f_code.co_filename)
        self.rearm(False)  # What runs next, runs on import.
        self.note("" if self.owner else None, file + ":0")

    def rearm(self, keepers_too):
        lowered, self.lowered = self.lowered, []
        for flags, number, keeps in lowered:
            if keeps and not keepers_too:
                self.lowered.append((flags, number, keeps))
            else:
                flags[number] = 1

    def hit(self, file, number, keeps=0):
        name, frame = "%s:%d" % (file, number), sys._getframe(1)
        if keeps and self.owner:
            self.keepers[id(frame.f_code)] = (keeps, "@" + name, frame.f_code)
            if self.rearmed.get(name, 0) < 3:  # It may call what this test has run already.
                self.rearmed[name] = self.rearmed.get(name, 0) + 1
                self.rearm(False)
        self.flags[file][number] = 0
        self.lowered.append((self.flags[file], number, keeps))
        self.note(None, name)
        while self.owner and frame and frame.f_code.co_name != "pytest_runtest_call":
            keeper = self.keepers.get(id(frame.f_code))
            if keeper and keeper[0] == FOR_CALLERS:
                self.note(keeper[1], name)
            elif keeper or frame.f_code.co_name == "<module>" and self.is_import(frame):
                return self.note("", name)
            frame = frame.f_back

    def is_import(self, frame):
        file = frame.f_code.co_filename
        if file[:1] == "<" or frame.f_globals.get("__name__") == "__main__":
            return False
        return file in self.probed or file != self.place.partition("::")[0]  # A file of tests is imported for its own sake.

    def note(self, place, name):
        if self.owner:
            self.reached.setdefault(self.place if place is None else place, []).append(name)
            return
        me = "#%d" % getpid()
        if not self.introduced:
            self.introduced = True
            append(LOG, "%s\t%s\n" % (self.place, me))
            append(LOG + ".children", "%s %d\n" % (os.environ.get("PEAR_OWNER", "0"), getpid()))
        append(LOG, "@%s\t%s\n" % (me, name))

    def enter(self, place):
        """The runner calls this when another test, or group of tests, begins. The empty place stands for all."""
        if self.owner and place and place == self.place:
            return
        reached, self.reached = self.reached, {}
        if reached:
            append(LOG, "".join("%s\t%s\n" % (where, " ".join(names)) for where, names in reached.items()))
        if not self.owner:
            os.environ["PEAR_OWNER"] = str(getpid())
        self.owner, self.place = True, place
        os.environ["PEAR_PLACE"] = place
        self.rearm(True)
        for child in self.live_children() if place else ():
            self.note(None, "#%d" % child)

    def live_children(self):
        try:
            size = stat(LOG + ".children").st_size
            if size > self.announced:
                with open(LOG + ".children", "rb") as file:
                    file.seek(self.announced)
                    words = file.read(size - self.announced).split()
                self.announced = size
                self.children.update(int(child) for owner, child in zip(words[::2], words[1::2]) if int(owner) == getpid())
        except (OSError, ValueError):
            pass
        for child in list(self.children):
            try:
                kill(child, 0)
            except OSError:
                self.children.discard(child)
        return self.children


if not hasattr(builtins, "_pear_reach"):
    builtins._pear_reach = Reach()
