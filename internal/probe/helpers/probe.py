def MARK(n, calls={}, os=__import__("os")):
    count = calls[n] = calls.get(n, 0) + 1
    if count > MOST + 1:
        return
    try:
        # What a fixture's set-up reaches may serve other tests too.
        test = os.environ.get("PYTEST_CURRENT_TEST", "")
        line = "%d %s\n" % (n, test.partition("::")[2][:-7] if test.endswith(" (call)") and count <= MOST else "")
        if line not in calls:
            calls[line] = 1
            file = os.open(LOG, os.O_WRONLY | os.O_APPEND)
            os.write(file, line.encode("utf-8", "replace"))
            os.close(file)
    except Exception:
        pass


MARK(0)
