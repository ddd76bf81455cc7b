"""Where `deliver` puts files, and how it retires them."""
import errno
import os
import stat

import pytest

from support.home import BUILD, FOLDED
from support.mails import comment, ordinary

FIRST, EDIT = comment("one"), comment("two", 1)


@pytest.mark.parametrize("flags, old, new", [
    ("", "S", ""), ("S", "S", ""), ("FRS", "FRS", "FR"), ("DPS", "DPS", ""), ("Sz", "Sz", "")])
def test_retiring_a_copy_that_a_client_renamed(home, flags, old, new):
    home.deliver(FIRST)
    home.find(FIRST).rename(flags)
    before = home.find(FIRST)
    mtime = before.path.stat().st_mtime_ns
    home.deliver(EDIT)
    retired = home.find(FIRST)
    assert (retired.dir, retired.flags, home.find(EDIT).flags) == (FOLDED, old, new)
    assert (retired.data, retired.path.stat().st_mtime_ns) == (before.data, mtime)


def test_flags_pass_down_a_chain_of_edits(home):
    home.deliver(FIRST)
    home.find(FIRST).rename("F")
    last = comment("three", 2)
    home.deliver(EDIT, last)
    assert (home.visible(), home.find(last).flags) == ([last], "F")


def test_a_copy_that_the_reader_moved_stays(home):
    home.deliver(FIRST)
    path = home.find(FIRST).path
    path.rename(home.folder(".Keep") / "new" / path.name)
    home.deliver(EDIT)
    assert (home.find(FIRST).dir, home.find(FIRST).flags) == (".Keep", "")


def test_a_copy_that_the_reader_deleted_stays_so(home):
    home.deliver(FIRST)
    home.find(FIRST).rename("FT")
    home.deliver(EDIT)
    assert (home.find(FIRST).dir, home.find(EDIT).flags) == (".GitBox.kite", "")


@pytest.mark.parametrize("action", ["fold = true;", 'folder = "GitBox/Folded";'])
def test_an_edit_that_is_folded_retires_nothing(home, action):
    home.rules('when = { text = "two"; }; ' + action)
    home.deliver(FIRST, EDIT)
    assert home.visible() == [FIRST]
    last = comment("three", 2)
    home.deliver(last)
    assert home.visible() == [last]


def test_folding_in_place(home):
    home.configure('folded = ""; keywords = true;')
    repeat = comment("two", 2)
    home.deliver(FIRST, EDIT, repeat)
    assert [(s.dir, s.flags) for s in map(home.find, (FIRST, EDIT, repeat))] == [
        (".GitBox.kite", "Sa"), (".GitBox.kite", ""), (".GitBox.kite", "Sa")]
    assert (home.maildir / ".GitBox.kite/dovecot-keywords").read_text() == "0 folded\n"
    assert home.find(repeat).headers["Tags"] == "folded"


@pytest.mark.parametrize("settings, repo, dir, header", [
    ("", "kite.js", ".GitBox.kite_js", "GitBox.kite_js"),
    ('layout = "fs";', "kite.js", "GitBox/kite.js", "GitBox.kite_js"),
    ('layout = "fs"; separator = "/"; prefix = "INBOX/";', "kite.js", "GitBox/kite.js",
     "INBOX/GitBox/kite.js"),
    ('layout = "fs"; separator = "/";', "new", "GitBox/_new", "GitBox/_new"),
    ('layout = "fs"; separator = "/";', "..", "GitBox/__", "GitBox/__"),
    ('folder = "Lists/{list}/{year}-{month}";', "kite", ".Lists.kite-dev.2023-11",
     "Lists.kite-dev.2023-11"),
    ('folder = "{owner}/{type}{number}/{event}/{actor}/{author}";', "kite",
     ".apache.pr7.comment.alice.unknown", "apache.pr7.comment.alice.unknown"),
    ('folder = "inbox"; prefix = "INBOX.";', "kite", "", "INBOX"),
    ('folder = "é";', "kite", ".&AOk-", "=?utf-8?q?=C3=A9?=")])
def test_folder_names(home, settings, repo, dir, header):
    home.configure(settings)
    home.deliver(comment("x", repo=repo))
    assert [(s.dir, s.headers["Folder"]) for s in home.stored()] == [(dir, header)]


@pytest.mark.parametrize("before, after", [
    (None, "V\t2\n\nGitBox\tkite\n"),
    ("V\t2\n\nA", "V\t2\n\nA\nGitBox\tkite\n"), ("A\n", "A\nGitBox.kite\n"),
    ("", "V\t2\n\nGitBox\tkite\n"), ("GitBox.kite\n", "GitBox.kite\n")])
def test_subscriptions(home, before, after):
    path = home.folder("") / "subscriptions"
    if before is not None:
        path.write_text(before)
    home.deliver(FIRST)
    assert path.read_text() == after


@pytest.mark.parametrize("command", ["deliver", "import"])
@pytest.mark.parametrize("layout, marked", [("maildir++", [FOLDED, ".GitBox.kite"]), ("fs", [])])
def test_new_folders_are_announced(home, command, layout, marked):
    home.configure(f'layout = "{layout}";')
    for mail in (FIRST, EDIT):
        home.run(command, input=mail)
    assert sorted(path.parent.name for path in home.maildir.rglob("maildirfolder")) == marked
    listed = (home.maildir / "subscriptions").read_text()
    assert listed == "V\t2\n\nGitBox\tkite\nGitBox\tFolded\n"


def test_a_full_keyword_map_costs_only_the_keyword(home):
    home.rules('tags = ["k3", "more"];', settings="keywords = true;")
    full = "".join(f"{n} k{n}\n" for n in range(26))
    path = home.folder(".GitBox.kite") / "dovecot-keywords"
    path.write_text(full)
    assert "26 slots" in home.run("deliver", input=FIRST).err
    assert (home.find(FIRST).flags, path.read_text()) == ("d", full)


def test_dovecots_lock_is_honoured_unless_it_is_stale(home):
    home.rules('tags = ["mine"];', settings="keywords = true;")
    lock = home.folder(".GitBox.kite") / "dovecot-uidlist.lock"
    lock.write_text(f"{os.getpid()}:{os.uname().nodename}")
    assert "dovecot-uidlist.lock" in home.run("deliver", input=FIRST).err
    assert (home.find(FIRST).flags, lock.exists()) == ("", True)
    lock.write_text(f"2000000000:{os.uname().nodename}")
    home.deliver(EDIT)
    assert (home.find(EDIT).flags, lock.exists()) == ("a", False)


def test_everything_is_private(home):
    home.run("deliver", input=FIRST, umask=0)
    assert home.ledger.exists()
    assert {stat.S_IMODE(path.stat().st_mode) for path in home.path.rglob("*")} == {0o600, 0o700}


def test_places_from_options_and_the_environment(home):
    home.run("deliver", "--maildir", home.path / "a/b", input=FIRST,
             env={"XDG_STATE_HOME": str(home.path / "s")})
    home.run("deliver", "--maildir", "~/c", "--ledger", home.path / "d/e?%.db", input=FIRST)
    for path in ("a/b/.GitBox.kite/new", "s/gitbox-filter/ledger.db", "c/cur", "d/e?%.db"):
        assert (home.path / path).exists()
    assert home.json("stats", "--ledger", home.path / "d/e?%.db")["notices"] == 1


def test_ordinary_mail_is_never_a_repeat(home):
    mail = ordinary()
    home.deliver(mail, mail)
    assert [(s.dir, s.data) for s in home.stored()] == [("", mail)] * 2


def test_a_folder_that_cannot_be_written_falls_back_to_the_inbox(home):
    (home.folder("") / ".GitBox.kite").write_text("in the way")
    assert "trying the inbox" in home.run("deliver", input=FIRST).err
    home.run("deliver", input=EDIT)
    assert (home.find(FIRST).dir, home.find(EDIT).dir) == (FOLDED, "")


def test_a_failed_store_is_no_delivery(home):
    home.maildir.write_text("in the way")
    home.run("deliver", input=FIRST, status=75)
    home.maildir.unlink()
    home.deliver(FIRST)
    assert home.visible() == [FIRST]


def test_a_later_run_finishes_a_retirement(home):
    home.deliver(FIRST)
    (home.maildir / FOLDED).write_text("in the way")
    assert FOLDED in home.run("deliver", input=EDIT).err
    (home.maildir / FOLDED).unlink()
    home.deliver(comment("unrelated", number=8))
    assert home.find(FIRST).dir == FOLDED


@pytest.mark.parametrize("error", [errno.EPERM, errno.EACCES, errno.EOPNOTSUPP])
def test_without_hard_links(home, error):
    trace = home.path / "trace"
    env = {"LD_PRELOAD": str(BUILD / "faults-without-allocator.so")}
    home.run("deliver", "--maildir", "~/trial", "--ledger", "~/trial.db/l", input=FIRST,
             env={**env, "FAULT_TRACE": str(trace)})
    at = [line.split()[0] for line in trace.read_text().splitlines()].index("link") + 1
    trace.unlink()
    result = home.run("deliver", "--ledger", "~/real.db/l", input=FIRST, env={
        **env, "FAULT": str(error), "FAULT_AT": str(at), "FAULT_TRACE": str(trace)})
    assert trace.read_text().splitlines()[at - 1].startswith("link ")
    assert result.err == ""
    assert "GitBox" in (home.maildir / "subscriptions").read_text()
    assert not list(home.maildir.glob("*.lock*"))


@pytest.mark.parametrize("named", [[], ["Lists"], ["Second"]])
def test_a_folder_that_is_a_link(home, named):
    home.folder("")
    home.place(FIRST, EDIT, dir=".Lists")
    elsewhere = (home.maildir / ".Lists").rename(home.path / "elsewhere")
    for name in ".Lists", ".Second":
        (home.maildir / name).symlink_to(elsewhere)
    home.sweep(*named)
    assert [path.read_bytes() for path in elsewhere.glob("*/*")] == [EDIT]
    assert home.find(FIRST).dir == FOLDED
    assert home.json("stats")["notices"] == 2


@pytest.mark.parametrize("layout, real, alias", [("maildir++", ".Lists", ".Alias"),
                                                 ("fs", "Lists", "Alias")])
@pytest.mark.parametrize("named", [[], ["Alias"]])
def test_an_alias_does_not_count_twice(home, layout, real, alias, named):
    home.configure(f'layout = "{layout}";')
    home.folder("")
    home.place(FIRST, dir=real)
    for name, target in (alias, real), (real + "/loop", ".."), (alias + "Up", ".."), (".No", "no"):
        (home.maildir / name).symlink_to(target)
    assert home.run("sweep", "--yes", *named).err == ""
    assert len(list((home.maildir / real).glob("[cn]*/*"))) == 1
    assert home.json("stats")["notices"] == 1
