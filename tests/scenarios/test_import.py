import gzip
import subprocess

import pytest

from support.home import FOLDED
from support.mails import T0, comment, crlf, enveloped, mbox, opened, ordinary

LETTER = ordinary("a\n\nFrom here on\n>From there\n\nFrom 10:30 on\nwe rest\n\n", at=5)
MAILS = [comment("one"), comment("two", 1), LETTER, comment("two", 2)]
MBOX = mbox(MAILS)
SEPARATOR = enveloped(b"")


def write(home, data, name="in"):
    (home.path / name).write_bytes(data)
    return home.path / name


@pytest.mark.parametrize("data", [
    MBOX, crlf(MBOX), b"\xef\xbb\xbf\n" + MBOX, MBOX[:-1],
    MBOX.replace(SEPARATOR, b"From - Tue Nov 14 22:13:20 2023\n"),
    MBOX.replace(SEPARATOR, b"From \n"),
    MBOX.replace(SEPARATOR, b"From 1782@xxx Tue Nov 14 22:13:20 +0000 2023\n"),
    MBOX.replace(b"\n>From here", b"\nFrom here").replace(b"\n>From 10", b"\nFrom 10")],
    ids=["mboxrd", "crlf", "bom", "unpadded", "thunderbird", "bare", "gmail", "unescaped"])
def test_mbox_dialects(home, data):
    summary = home.json("import", write(home, data))
    assert [home.find(mail).dir for mail in MAILS] == [FOLDED, ".GitBox.kite", "", FOLDED]
    assert [home.find(mail).path.stat().st_mtime - T0 for mail in MAILS] == [0, 1, 5, 2]
    assert [summary[key] for key in ("read", "notices", "folded")] == [4, 3, 2]
    assert summary["filed"] == {"GitBox/Folded": 2, "GitBox/kite": 1, "INBOX": 1}


def test_single_messages_are_not_unquoted(home):
    home.run("import", write(home, crlf(LETTER), "a.eml"), "-", input=MAILS[0])
    assert home.visible() == sorted([LETTER, MAILS[0]])


@pytest.mark.parametrize("lose_ledger", [False, True])
def test_nothing_is_stored_twice(home, lose_ledger):
    home.deliver(b"Received: by another\n" + LETTER + b"\n", MAILS[0])
    home.run("import", input=MBOX + MBOX)
    path = home.find(MAILS[1]).path
    path.rename(home.folder(".Trash") / "cur/renamed:2,S")
    before = home.paths()
    if lose_ledger:
        home.ledger.unlink()
    assert home.json("import", input=crlf(MBOX))["skipped"] == 4
    assert home.paths() == before and len(before) == 4


def test_a_shared_message_id_is_no_repeat(home):
    home.run("import", input=mbox(ordinary(text, message_id="same@x") for text in ("a\n", "b\n")))
    assert len(home.paths()) == 2


def test_mail_that_only_passed_the_filter_is_stored(home):
    home.run("import", input=mbox(home.run("filter", input=mail).stdout for mail in MAILS))
    assert (len(home.paths()), len(home.visible())) == (4, 2)


def test_learning_stores_nothing_and_hides_nothing(home):
    home.rules('when = { author = "alice"; }; tags = "hers";')
    home.run("import", "--learn", input=mbox([opened(), *MAILS]))
    assert not home.maildir.exists()
    headers = home.filter(comment("two", 3))
    assert (headers["Verdict"], headers["Tags"]) == ("new", "hers")


@pytest.mark.parametrize("data, cause", [
    (gzip.compress(MBOX), "gunzip"), (MBOX.decode().encode("utf-16"), "UTF-16"),
    (b"name: value\n", "mail header"), (b"From the start\nof a story\n", "mail header"),
    (b"<html>", "mail header"), (MBOX.decode().encode("utf-16-le"), "UTF-16")], ids=range(6))
def test_what_is_not_mail_stops_all(home, data, cause):
    result = home.run("import", write(home, MBOX), write(home, data, "bad"), status=65)
    assert "bad is not mail" in result.err and cause in result.err
    assert not home.maildir.exists() and not home.ledger.exists()


def test_a_missing_file(home):
    home.run("import", home.path / "none", status=66)


def test_a_message_that_cannot_be_stored_is_named(home):
    (home.folder("") / "tmp").rmdir()
    (home.maildir / "tmp").touch()
    assert "message 3 is not imported" in home.run("import", input=MBOX, status=74).err
    assert len(home.paths()) == 3


def test_a_stalled_pipe_blocks_no_delivery_and_ctrl_c_keeps_what_came(home):
    mails = [comment("x" * 3000, id=n) for n in range(200)]
    process = home.start("import", stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                         stderr=subprocess.PIPE)
    process.stdin.write(mbox(mails))
    process.stdin.flush()
    home.deliver(opened())
    process.send_signal(2)
    assert process.wait() == 75 and b"interrupted" in process.stderr.read()
    assert {stored.mail for stored in home.stored()} > {mails[0]}
    home.run("import", input=mbox(mails))
    assert len(home.visible()) == len(home.paths()) == 201


def test_a_folder_that_takes_no_mail_falls_back_to_the_inbox(home):
    (home.folder(".GitBox.kite") / "new").rmdir()
    (home.maildir / ".GitBox.kite/new").touch()
    summary = home.json("import", input=mbox([ordinary(), *MAILS]))
    assert [home.find(mail).dir for mail in MAILS] == [FOLDED, "", "", FOLDED]
    assert (summary["filed"], summary["folded"]) == ({"INBOX": 3, "GitBox/Folded": 2}, 2)
    assert not list(home.maildir.rglob("tmp/*"))


def test_the_flags_of_a_repeat_go_to_its_cover(home):
    home.run("import", input=mbox([MAILS[0], comment("one", 1, headers="X-Status: F\n")]))
    assert home.find(MAILS[0]).flags == "F"


@pytest.mark.parametrize("used", [False, True])
def test_a_dry_run_foretells_and_changes_nothing(home, used):
    home.configure('log = "~/log";')
    if used:
        home.deliver(comment("zero", -1), LETTER)
    before = home.snapshot()
    foreseen = home.json("import", "--dry-run", input=MBOX)
    assert "to fold" in home.text("import", "--dry-run", input=MBOX)
    home.run("import", "--dry-run", "--learn", input=MBOX)
    assert home.snapshot() == before and home.maildir.exists() == used
    assert foreseen == home.json("import", input=MBOX)
    assert (foreseen["folded"], foreseen["skipped"]) == (2 + used, used)
