import shutil
import subprocess
from pathlib import Path

import pytest

from support.hosts import CONTRIB, install_program, need, user_env
from support.mails import comment, opened


@pytest.fixture(params=["path", "mail_root"])
def notmuch(request, home):
    """With the second setting, the database and the hooks are not under the mail."""
    need("notmuch")
    install_program(home)
    if request.param == "mail_root":
        (home.path / ".local/share/notmuch/default").mkdir(parents=True)
    (home.path / ".notmuch-config").write_text(f"[database]\n{request.param}={home.maildir}\n")

    def run(*arguments):
        return subprocess.check_output(["notmuch", *arguments], env=user_env(home), text=True)
    home.folder("")
    run("new")
    hooks = Path(run("config", "get", "database.hook_dir").strip())
    hooks.mkdir(parents=True, exist_ok=True)
    shutil.copy(CONTRIB / "notmuch/post-new", hooks)

    def tags_after_new():
        run("new")
        lines = run("dump", "--format=sup", "--include=tags").splitlines()[1:]
        return {line.split()[0]: set(line.split("(")[-1][:-1].split()) for line in lines}
    return tags_after_new


def test_swept_mail_gets_its_tags(home, notmuch):
    home.rules('tags = ["pr/{number}", "$label1"];')
    home.place(comment("one", message_id='a"*@x'))
    home.sweep()
    tags = {"pr/7", "$label1"}
    assert notmuch() == {'a"*@x': tags | {"inbox", "unread"}}
    home.place(comment("two", 1, message_id="b@x"))
    home.sweep()
    assert notmuch() == {'a"*@x': tags | {"folded"}, "b@x": tags | {"inbox", "unread"}}


def test_an_id_leaves_the_inbox_only_when_all_its_copies_are_folded(home, notmuch):
    home.run("mute", "kite#7")
    home.deliver(opened(message_id="root@x"))
    assert notmuch() == {"root@x": {"folded"}}
    home.run("unmute", "kite#7")
    home.deliver(opened(at=9, message_id="root@x"))
    tags = notmuch()["root@x"]
    assert "inbox" in tags and "folded" not in tags


def test_folding_a_twin_leaves_the_other_unread(home, notmuch):
    home.deliver(*[comment("one", message_id="a@x")] * 2)
    assert notmuch() == {"a@x": {"inbox", "unread"}}
