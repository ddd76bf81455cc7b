"""A home is removed only once the hosts that ran in it have ended."""
import subprocess
import sys

import pytest

from support.processes import await_children

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it adopts orphans by prctl()")


def test_an_orphan_is_awaited(home):
    subprocess.run("(sleep 0.5; touch history) &", shell=True, cwd=home.path, check=True)
    assert await_children() == []
    assert (home.path / "history").exists()


def test_an_orphan_that_stays_is_killed_and_named(home):
    subprocess.run(["sh", "-c", "mkfifo pipe; read line <pipe &"], cwd=home.path, check=True)
    assert await_children(seconds=0) == ["sh"]
    assert await_children(seconds=0) == []
