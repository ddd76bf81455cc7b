"""Running the program under tests/reliability/faults.c."""
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from support.home import BUILD, SANITIZED

LIBRARY = BUILD / ("faults-without-allocator.so" if SANITIZED else "faults.so")
MAX_ALLOCATION_FAULTS = 150 if os.environ.get("GITBOX_THOROUGH") is None else 10**9
# From one place for a fault to the next. The largest loads are cut down by it too.
STRIDE = int(os.environ.get("GITBOX_STRIDE", 1))


def fault(kind, at=0, lasts=False):
    env = {"LD_PRELOAD": str(LIBRARY), "FAULT": str(kind), "FAULT_AT": str(at)}
    return {**env, "FAULT_LASTS": "1"} if lasts else env


NO_SYNCS = fault("none")


def trace(home, *arguments, kind="none", input=b""):
    """The (call, path) of each place at which a fault of this kind can strike."""
    file = home.path / "trace"
    home.run(*arguments, input=input, env={**fault(kind), "FAULT_TRACE": str(file)})
    calls = [tuple(line.split(" ", 1)) for line in file.read_text().splitlines()]
    file.unlink()
    return calls


def restore(home, saved):
    shutil.rmtree(home.path)
    shutil.copytree(saved.path, home.path)


def each_fault(home, saved, kind, *arguments, input=b"", lasts=False):
    """Yields the result of each faulty run, with `home` as that run left it."""
    if kind == "nomem" and SANITIZED:
        pytest.skip("the sanitizers bring their own allocator")
    restore(home, saved)
    count = len(trace(home, *arguments, kind=kind, input=input))
    assert count > 0
    stride = STRIDE * (1 + (count // MAX_ALLOCATION_FAULTS if kind == "nomem" else 0))
    for at in range(1, count + 1, stride):
        restore(home, saved)
        print("fault at call", at)
        yield home.run(*arguments, input=input, env=fault(kind, at, lasts), status=None)


def ledger_is_sound(home):
    with closing(sqlite3.connect(home.ledger)) as database:
        return database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
