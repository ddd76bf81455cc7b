import shutil
import tempfile
from pathlib import Path

import pytest

from support.home import Home


@pytest.fixture
def new_home():
    """Not under pytest's tmp_path, which an unprivileged user cannot reach."""
    made = []

    def make():
        made.append(Path(tempfile.mkdtemp(prefix="gitbox-test-")))
        made[-1].chmod(0o755)
        return Home(made[-1])

    yield make
    for path in made:
        shutil.rmtree(path)


@pytest.fixture
def home(new_home):
    return new_home()
