"""Maildirs as other programs leave them."""
import bz2
import gzip
import lzma

import pytest

from support.home import FOLDED
from support.mails import comment, ordinary

FIRST, EDIT = comment("one"), comment("two", 1)
DELIMITERS = [";", "!", "-", "\uf03a", "\uff1a"]


def lay(home, files):
    for name, mail in files.items():
        home.folder(name.rpartition("/")[0].rpartition("/")[0])
        (home.maildir / name).write_bytes(mail)


def names(home):
    return [str(path.relative_to(home.maildir)) for path in home.paths()]


@pytest.mark.parametrize("mark", DELIMITERS)
def test_a_sweep_keeps_to_the_delimiter_of_flags(home, mark):
    lay(home, {f"cur/1.a,U=7{mark}2,F": FIRST, "new/2.b": EDIT,
               f"cur/3.c{mark}2,ST": comment("three", 2)})
    before = names(home)
    home.sweep()
    assert names(home) == [f"{FOLDED}/cur/1.a{mark}2,FS", before[1], f"new/2.b{mark}2,F"]
    home.sweep("--undo")
    assert names(home) == before


@pytest.mark.parametrize("dir", ["", ".GitBox.kite/", ".Other/"])
def test_a_delivery_learns_the_delimiter(home, dir):
    lay(home, {f"{dir}cur/1.a;2,S": ordinary()})
    home.deliver(FIRST, EDIT, comment("two", 2))
    assert [name[-4:] for name in names(home) if FOLDED in name] == [";2,S"] * 2


def test_a_few_odd_names_do_not_outvote_the_colon(home):
    home.rules('seen = true; folder = "INBOX";')
    lay(home, {"cur/1.a!2,S": ordinary(), "cur/2.a:2,S": ordinary(), "cur/3.a!2,S": ordinary()})
    home.deliver(FIRST)
    assert home.find(FIRST).flags == "S"


@pytest.mark.parametrize("view", [
    "[Gmail]/All Mail", "[Gmail].Starred", "me/[Google Mail]/Tous les messages", "All Mail"])
def test_a_view_in_a_mirror_is_left_alone_and_covers_nothing(home, view):
    home.configure('layout = "fs";')
    archived = comment("one", id=5), comment("two", 1, id=5)
    home.place(FIRST, EDIT, *archived, dir=view)
    home.place(FIRST, EDIT, archived[0], dir="kite")
    before = home.snapshot(home.maildir / view)
    assert home.sweep()["folded"] == 1
    assert home.snapshot(home.maildir / view) == before
    assert [s.mail for s in home.stored() if s.dir == "kite"] == [EDIT, archived[0]]
    assert "other folders" in home.run("sweep", view, status=66).err


def test_a_copy_that_the_ledger_has_in_a_view_is_found_under_its_label(home):
    home.configure('layout = "fs"; folder = "[Gmail]/All Mail";')
    home.deliver(FIRST)
    home.configure('layout = "fs";')
    home.place(FIRST, EDIT, dir="kite")
    home.sweep()
    assert [(s.dir, s.mail) for s in home.stored()] == [
        ("GitBox/Folded", FIRST), ("[Gmail]/All Mail", FIRST), ("kite", EDIT)]


@pytest.mark.parametrize("settings, dir", [
    ('trash = "Корзина";', ".&BBoEPgRABDcEOAQ9BDA-"), ('trash = "Éliminés";', ".Éliminés.2020"),
    ('trash = ["x", "&AMk-limin&AOk-s"]; layout = "fs";', "Éliminés"),
    ('trash = "INBOX.papierkorb";', ".Papierkorb"),
    ('trash = "Mail/Kosz"; prefix = "Mail/"; separator = "/";', ".Kosz")])
def test_mail_in_the_named_trash_covers_nothing(home, settings, dir):
    home.configure(settings)
    home.place(FIRST)
    home.place(EDIT, dir=dir)
    assert home.sweep()["moves"] == 0
    assert home.sweep("INBOX", home.maildir / dir)["moves"] == 0
    again = comment("two", 2)
    home.deliver(again)
    assert home.find(again).dir.endswith("kite")


def test_a_slip_in_the_name_of_the_trash_is_pointed_out(home):
    home.folder(".Papierkorb")
    home.configure('trash = "Papierkorb";')
    assert home.run("sweep").err == ""
    home.configure('trash = "Papirkorb";')
    assert "did you mean Papierkorb?" in home.run("sweep").err
    for name in ("inbox", "", "~/Maildir/.Papierkorb"):
        home.configure(f'trash = "{name}";')
        assert "`trash`" in home.run("check", status=78).err


@pytest.mark.parametrize("pack, how", [
    (gzip.compress, "gzip"), (bz2.compress, "bzip2"), (lzma.compress, "xz"),
    (b"\x28\xb5\x2f\xfd".__add__, "zstd"), (b"CRYPTED\x03\x07".__add__, "encrypted")])
def test_packed_files_are_named_once_and_the_rest_is_sorted(home, pack, how):
    home.place(pack(FIRST), pack(EDIT), comment("a", id=5), comment("b", 1, id=5))
    (line,) = home.run("sweep").err.splitlines()
    assert how in line and ".other.host" in line
    assert [s.dir for s in home.stored()] == [FOLDED, "", "", ""]


@pytest.mark.parametrize("layout, dir, hint", [
    ("maildir++", "Lists/apache/kite", 'set layout = "fs"'),
    ("fs", ".Lists.kite", 'set layout = "maildir++"'),
    ("maildir++", ".Lists/kite", "no `layout` reaches"),
    ("fs", "Lists/.kite", "no `layout` reaches")])
def test_folders_outside_the_layout_are_pointed_out(home, layout, dir, hint):
    home.configure(f'layout = "{layout}";')
    home.folder("")
    (home.maildir / ".notmuch/xapian").mkdir(parents=True)
    assert home.run("sweep").err == ""
    home.place(FIRST, dir=dir)
    (line,) = home.run("sweep").err.splitlines()
    assert dir in line and hint in line
    home.deliver(EDIT)


@pytest.mark.parametrize("command", ["import", "collapse"])
def test_such_a_maildir_as_a_source(home, new_home, command):
    source, letter = new_home(), ordinary()
    lay(source, {"cur/1.a;2,S": FIRST, ".Kosz/cur/2.a;2,S": EDIT, "cur/3.a;2,F": letter,
                 "cur/4.a;2,": gzip.compress(ordinary())})
    home.configure('trash = "Kosz";')
    result = home.run(command, source.maildir, status=74)
    assert "4.a;2, is compressed" in result.err
    if command == "import":
        assert [(s.dir, s.flags) for s in map(home.find, (FIRST, letter))] == [
            (".GitBox.kite", "S"), ("", "F")]
        assert len(home.paths()) == 3
    else:
        assert FIRST in result.stdout and b"\x1f\x8b" not in result.stdout
