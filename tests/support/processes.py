"""Waiting for the processes that a test started.

Some programs return while a process of theirs still writes: tmux leaves less to save its history,
mbsync its tunnel, and Postfix's master its daemons.
"""
import ctypes
import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


def wait_until(condition, seconds):
    """Returns whether it came true in time."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.01)
    return True


def adopt_orphans():
    """Makes them our children, so that we can wait for them. Only Linux has this call."""
    if sys.platform == "linux":
        assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1)) == 0


def any_child_runs():
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def children():
    """The name of each, by process id."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has just ended
            if b"\nPPid:\t%d\n" % os.getpid() in (process / "status").read_bytes():
                found[int(process.name)] = (process / "comm").read_text().strip()
    return found


def await_children(seconds=60):
    """Kills those that outstay `seconds`, or they would hold up later tests, and names them."""
    wait_until(lambda: not any_child_runs(), seconds)
    killed = []
    while any_child_runs() and (stragglers := children()):
        for pid in stragglers:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        killed += stragglers.values()
    return killed
