def remaining(t):
    return -1
