import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from support.home import Home
from support.processes import adopt_orphans, await_children


@pytest.fixture
def new_home():
    """Not under pytest's tmp_path, which an unprivileged user cannot reach."""
    made = []

    def make():
        made.append(Path(tempfile.mkdtemp(prefix="gitbox-test-")))
        made[-1].chmod(0o755)
        return Home(made[-1])

    adopt_orphans()
    yield make
    killed = await_children()
    for path in made:
        shutil.rmtree(path)
    assert not killed, "the test left processes running"


@pytest.fixture
def home(new_home):
    return new_home()


@pytest.fixture(scope="session", autouse=True)
def faketime_leaves_nothing():
    """A process under libfaketime that execs or is killed leaves two files, which would make
    `faketime` fail whenever it gets that process id."""
    def files():
        return set(Path("/dev/shm").glob("*faketime_s[eh]m_*"))

    before = files()
    yield
    for file in files() - before:
        if not Path("/proc", file.name.rpartition("_")[2]).exists():
            with suppress(OSError):
                file.unlink()
