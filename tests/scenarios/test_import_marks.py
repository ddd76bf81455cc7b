"""The reader's marks, from an mbox's headers or a Maildir's names."""
import base64
import mailbox

import pytest

from support.home import FOLDED, Home
from support.mails import comment, crlf, mbox, ordinary

KITE = ".GitBox.kite"
DELETED = "X-Mozilla-Status: 0008\n"
GERMAN = base64.b64encode("Papierkorb,Geöffnet".encode()).decode()

MARKS = {
    "Status: RO\nX-Status: AF": ("", "FRS"), "Status: O": ("", ""), "X-Status: D": (".Trash", "T"),
    "Status: REJECTED\nX-Status: DONE": ("", ""), "X-Keywords: work $Junk": (".Junk", ""),
    "X-Mozilla-Status: 0007\nX-Mozilla-Status2: 10000000": ("", "FRS"),
    "X-Mozilla-Status: 0019": (".Trash", "ST"), "X-Mozilla-Status2: 00200000": (".Trash", "T"),
    "X-Mozilla-Keys: junk    ": (".Junk", ""), "X-Mozilla-Keys: nonjunk": ("", ""),
    "X-Gmail-Labels: Archived,Opened,\n Starred": ("", "FS"), "X-Gmail-Labels: Inbox": ("", "S"),
    "X-Gmail-Labels: Inbox,Opened,Unread": ("", ""), "X-Gmail-Labels: Spam,Unread": (".Junk", ""),
    "X-Gmail-Labels: Trash,Opened": (".Trash", "S"), "X-Gmail-Labels: Lists": ("", ""),
    'X-Gmail-Labels: "a,Trash,b",Old/Spam,Unread': ("", ""),
    f"X-Gmail-Labels: =?UTF-8?B?{GERMAN}?=": (".Trash", "S"),
    "X-Gmail-Labels: Favoris,Non lus": ("", "F"),
    "X-Gmail-Labels: Papelera,Abierto": (".Trash", ""),
}


@pytest.mark.parametrize("save", [bytes, crlf])
def test_marks_carry_over(home, save):
    letters = [ordinary(headers=f"{header}\n") for header in MARKS]
    notices = [comment("x", id=n, headers=f"{header}\n") for n, header in enumerate(MARKS)]
    result = home.run("import", input=save(mbox(letters + notices)))
    assert [(home.find(mail).dir, home.find(mail).flags) for mail in letters + notices] == [
        *MARKS.values(), *[(dir or KITE, flags) for dir, flags in MARKS.values()]]
    assert b"18 deleted or spam" in result.stdout and result.err == ""


def test_labels_in_another_language_are_named(home):
    mail = ordinary(headers="X-Gmail-Labels: Odebrane,Otwarte\n")
    assert "Gmail's labels" in home.run("import", input=mbox([mail])).err
    assert home.find(mail).flags == ""


def test_the_mailboxs_own_trash_is_used(home):
    home.folder(".Deleted Items")
    assert home.json("import", input=mbox([ordinary(headers=DELETED)]))["filed"] == {
        "Deleted Items": 1}


def test_deleted_mail_never_falls_back_to_the_inbox(home):
    (home.folder("") / ".Trash").touch()
    home.run("import", input=mbox([ordinary(headers="X-Gmail-Labels: Trash\n")]), status=74)
    assert home.paths() == []


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("mark", [DELETED, "X-Gmail-Labels: Trash\n", "X-Gmail-Labels: Spam\n"])
def test_deleted_mail_stands_in_for_nothing(home, mark, together):
    moved, letter = comment("moved", id=1), ordinary()
    gone = [mark.encode() + mail
            for mail in (moved, letter, comment("said", id=2), comment("edited", 9, id=3))]
    live = [moved, letter, comment("said", 1, id=2), comment("first", 1, id=3)]
    for data in [mbox(gone + live)] if together else [mbox(gone), mbox(live)]:
        home.run("import", input=data)
    assert home.sweep()["folded"] == 0
    assert [home.find(mail).dir for mail in live] == [KITE, "", KITE, KITE]
    summary = home.json("import", input=mbox(gone + live))
    assert (summary["skipped"], summary["deleted"], len(home.paths())) == (8, 4, 8)


@pytest.mark.parametrize("dir", [".Trash", ".Junk"])
def test_nor_does_a_maildirs_trash(home, dir):
    old = Home(home.path / "old")
    mails = [comment("moved"), ordinary()]
    old.place(*mails, dir=dir, flags="S")
    assert [home.json("import", old.maildir)["skipped"] for _ in range(2)] == [0, 2]
    assert home.json("import", "--dry-run", input=mbox(mails))["skipped"] == 0
    assert [home.json("import", input=mbox(mails))["skipped"] for _ in range(2)] == [0, 2]
    assert home.json("import", old.maildir)["skipped"] == 2
    assert sorted(stored.dir for stored in home.stored()) == ["", KITE, dir, dir]


def test_what_the_reader_has_put_in_the_trash_is_not_brought_back(home):
    mails = mbox([comment("read"), ordinary()])
    home.run("import", input=mails)
    for path in home.paths():
        path.rename(home.folder(".Trash") / "cur" / path.name)
    assert home.json("import", input=mails)["skipped"] == 2


def test_nothing_is_learned_from_spam(home):
    home.run("import", "--learn", input=mbox([comment("x", headers="X-Gmail-Labels: Spam\n")]))
    assert "kite" not in home.text("threads")


@pytest.mark.parametrize("dot", [".", ""], ids=["maildir++", "fs"])
def test_a_maildir(home, dot):
    old = Home(home.path / "old")
    first, edit, other = comment("one"), comment("two", 1), comment("x", id=2)
    letter, sent, trash, marked = (ordinary(headers=DELETED * (n == 0)) for n in range(4))
    old.place(edit, dir=f"{dot}A")
    old.place(first, dir=f"{dot}B", flags="FS")
    old.place(letter, flags="R")
    old.place(sent, dir=f"{dot}Sent", flags="S")
    old.place(trash, other, dir=f"{dot}Trash", flags="S")
    old.place(marked, other, flags="T")
    old.place(other, dir=f"{dot}Z")
    before = old.snapshot()
    home.configure('inboxes = ["A", "B", "Z"];')
    assert home.json("import", old.maildir)["deleted"] == 4
    assert {(stored.mail, stored.dir, stored.flags) for stored in home.stored()
            if stored.mail != other} == {
        (first, FOLDED, "FS"), (edit, KITE, "F"), (letter, "", "R"), (sent, ".Sent", "S"),
        (trash, ".Trash", "S"), (marked, ".Trash", "T")}
    assert [stored.dir for stored in home.stored() if stored.mail == other] == [KITE, ".Trash"]
    assert home.find(edit).headers["Verdict"] == "revised"
    assert home.json("import", old.maildir)["skipped"] == 9 and old.snapshot() == before


def test_a_maildir_of_more_files_than_can_be_open(home):
    old = mailbox.Maildir(home.path / "old")
    for n in range(100):
        old.add(ordinary(at=n))
    home.run("import", home.path / "old", under=["/bin/sh", "-c", 'ulimit -n 32; exec "$0" "$@"'])
    assert len(home.paths()) == 100


def test_a_directory_that_is_no_maildir(home):
    (home.path / "saved").mkdir()
    assert "no Maildir" in home.run("import", home.path / "saved", status=65).err


@pytest.mark.parametrize("name, warns", [("Trash", True), ("Spam.mbox", True), ("Inbox", False)])
def test_a_file_that_is_named_like_the_trash_is_pointed_out(home, name, warns):
    (home.path / name).write_bytes(mbox([comment("x")]))
    assert ("named like trash" in home.run("import", home.path / name).err) == warns
