"""Root, at work on another user's mailbox."""
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.home import Home
from support.mails import comment

UID, OTHER = 65534, 54321  # nobody, and one without an account
EDIT = comment("two", 1)
pytestmark = pytest.mark.skipif(os.getuid() != 0, reason="this test needs root")


def give(path, uid):
    subprocess.run(["chown", "-R", f"{uid}:{uid}", path], check=True)


def owners(home):
    return {(path.lstat().st_uid, path.lstat().st_gid == 0) for path in home.path.rglob("*")}


@pytest.fixture
def user():
    """A second home, which its owner can reach."""
    user = Home(Path(tempfile.mkdtemp(dir="/tmp")))
    user.configure('me = ["me"];')
    user.deliver(comment("@me one"))
    give(user.path, UID)
    yield user
    shutil.rmtree(user.path)


@pytest.mark.parametrize("uid", [UID, OTHER])
@pytest.mark.parametrize("command", ["deliver", "filter", "import", "digest", "sweep --refile",
                                     "mute kite#7", "prune --older-than 1d"])
def test_in_the_users_home(user, command, uid):
    give(user.path, uid)
    user.run(*command.split(), input=EDIT)
    assert owners(user) == {(uid, False)}


def test_init_in_the_users_home(user):
    shutil.rmtree(user.path / ".config")
    user.run("init", "--me", "me")
    assert user.config.exists() and owners(user) == {(UID, False)}


@pytest.mark.parametrize("by_settings", [False, True])
def test_root_names_the_users_files(home, user, by_settings):
    options = ["--maildir", user.maildir, "--ledger", user.ledger]
    if by_settings:
        home.configure(f'maildir = "{user.maildir}"; ledger = "{user.ledger}";')
    result = home.run("deliver", *([] if by_settings else options), input=EDIT)
    assert result.err == ""
    assert user.visible() == [EDIT] and owners(user) == {(UID, False)}


@pytest.mark.parametrize("command, status", [("deliver", 75), ("sweep", 77), ("digest", 77)])
@pytest.mark.parametrize("option", ["--maildir", "--ledger", "-c", "setting", "broken"])
def test_files_of_two_owners_are_refused(home, user, command, status, option):
    home.folder("")
    home.configure({"setting": f'maildir = "{user.maildir}";', "broken": "("}.get(option, ""))
    options = {"--ledger": [option, user.ledger], "-c": [option, user.config],
               "setting": []}.get(option, ["--maildir", user.maildir])
    before = user.snapshot(), home.snapshot()
    result = home.run(command, *options, input=EDIT, status=status)
    assert "is root's" in result.err and "is nobody's" in result.err
    assert (user.snapshot(), home.snapshot()) == before


def test_a_report_needs_no_maildir(home, user):
    assert len(home.json("threads", "--ledger", user.ledger)) == 1
    assert owners(user) == {(UID, False)}
