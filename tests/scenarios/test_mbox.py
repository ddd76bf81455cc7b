"""Splitting an mbox: no byte is lost, and no message is cut or joined in silence."""
import gzip
import mailbox
import os
import random
import subprocess

import pytest

from support.hosts import need
from support.mails import comment, crlf, enveloped, mbox, ordinary
from support.processes import wait_until

BOM = b"\xef\xbb\xbf"
A, B, C = (comment(text, id=id) for id, text in enumerate("abc"))
PASTED = enveloped(comment("pasted", id=9)).decode()


def imported(home, data):
    """The warnings, and the messages."""
    return home.run("import", input=data).err, home.visible()


def unquoted(mails):
    return b"".join(enveloped(mail) + b"\n" for mail in mails)


def with_length(mail, off_by=0):
    return b"Content-Length: %d\n" % (len(mail.split(b"\n\n", 1)[1]) + off_by) + mail


@pytest.mark.parametrize("prose", [
    "From 09:30 UTC the tree is closed, see\nhttps://example.org/\n",
    "From Monday 09:30 on\nNote: bring tea\n", "From Bob\nP.S.: no\n",
    "From Tue Nov 14 22:13 to Wed Nov 15\nReason: a move\n"])
def test_prose_is_text(home, prose):
    letter = ordinary(f"Hello,\n\n{prose}")
    assert imported(home, unquoted([letter, A])) == ("", sorted([letter, A]))


@pytest.mark.parametrize("text", [
    "From 09:30 on I get these:\nFrom: a@example.org\nDate: today\n",
    "From the log of Tue Nov 14 22:13:20 2023\nerror: no disk\n",
    "From a@example.org Tue Nov 14 22:13:20 2023\nis what it said\n",
    "From a@example.org Tue Nov 14 22:13:20 2023\n\nis what it said\n",
    "From a@example.org Tue Nov 14 22:13:20 2023\nhttps://example.org/\n",
    "From 0123abc Mon Sep 17 00:00:00 2001\nFrom: A <a@example.org>\nSubject: [PATCH] x\n"])
def test_a_doubtful_line_is_kept_and_named(home, text):
    letter = ordinary(f"See:\n\n{text}")
    warning, mails = imported(home, unquoted([letter, A]))
    assert "line 11: " in warning and "kept as text" in warning and mails == sorted([letter, A])


@pytest.mark.parametrize("separator", [
    "a at example.org  Tue Nov 14 22:13:20 2023", "a Tue Nov 14 22:13:20 2023 remote from b",
    "a@example.org Tue, 14 Nov 2023 22:13:20 +0000", "a 2023-11-14T22:13:20Z", "a@example.org", "-",
    "- Di Nov 14 22:13:20 2023"])
def test_separators_of_other_writers(home, separator):
    theirs = mbox([B, C]).replace(enveloped(b""), f"From {separator}\n".encode())
    assert imported(home, theirs + mbox([A])) == ("", sorted([A, B, C]))
    warning, mails = imported(home, mbox([A]) + theirs)
    assert warning.count("another form") == 1 and mails == sorted([A, B, C])


@pytest.mark.parametrize("separator", [b"From nobody\n", b"From 0a1 Mon Sep 17 00:00:00 2001\n"])
def test_a_file_may_have_separators_of_its_own(home, separator):
    assert imported(home, mbox([A, B]).replace(enveloped(b""), separator)) == ("", sorted([A, B]))


SAVED = {
    "bom": lambda data: BOM + data, "crlf": crlf, "bom and crlf": lambda data: BOM + crlf(data),
    "cr": lambda data: data.replace(b"\n", b"\r"), "crlf twice": lambda data: crlf(crlf(data)),
    "bom before the header": lambda data: data.replace(b"2023\n", b"2023\n" + BOM),
}


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("position", range(3))
def test_joined_files_keep_their_own_form(home, form, position):
    letter = ordinary("one\n\nFrom two\n")
    files = [mbox([A]), mbox([B])]
    files.insert(position, SAVED[form](mbox([letter, C])))
    assert imported(home, b"".join(files)) == ("", sorted([A, B, C, letter]))


def test_a_stray_cr_stays(home):
    letter = ordinary("10%\r20%\r\rFrom 30%\n", headers="X-Note: a\rb\n")
    assert imported(home, unquoted([letter, A])) == ("", sorted([letter, A]))


@pytest.mark.parametrize("cut, bom", [(1, b""), (2, b""), (2, BOM)])
def test_a_file_without_its_last_newlines_is_not_joined_to_the_next(home, cut, bom):
    warning, mails = imported(home, mbox([A])[:-cut] + bom + mbox([B]))
    assert "no empty line" in warning and mails == sorted([(A + b"\n")[:-cut], B])


@pytest.mark.parametrize("tail, cause", [
    (gzip.compress(mbox([B])), "compressed"), (mbox([B]).decode().encode("utf-16"), "UTF-16")],
    ids=["gzip", "utf-16"])
def test_a_joined_file_that_is_not_text_is_named(home, tail, cause):
    assert cause in imported(home, mbox([A]) + tail)[0]


def test_a_single_message_is_never_split(home):
    warning, mails = imported(home, ordinary(f"See:\n\n{PASTED}", message_id="x@y"))
    assert "taken as one" in warning and mails == [ordinary(f"See:\n\n{PASTED}", message_id="x@y")]


@pytest.mark.parametrize("body", [PASTED, f"See:\n\n{PASTED}\n>From here\n",
                                  f"\n{PASTED}" + "far\n" * 500_000], ids=range(3))
@pytest.mark.parametrize("after", [[], [B]], ids=["last", "followed"])
def test_a_length_that_fits_frames_the_body(home, body, after):
    mails = [A, with_length(ordinary(body)), *after]
    assert imported(home, unquoted(mails)) == ("", sorted(mails))


@pytest.mark.parametrize("off_by", [-5, 30, 5000, 10 ** 17])
def test_a_wrong_length_joins_nothing(home, off_by):
    mails = [with_length(ordinary("one\nFrom two\nthree\n"), off_by), A]
    warning, stored = imported(home, mbox(mails))
    assert stored == sorted(mails) and ("Content-Length" in warning) == (off_by > 0)


@pytest.mark.parametrize("mail", [b"Subject: Hi\n\nx\n", b"To: a@example.org\n", b"X-A: b\n\nx\n",
                                  b"ARC-Seal: x\n" * 30 + b"To: a@example.org\n"])
def test_few_headers_are_enough(home, mail):
    assert imported(home, mail) == ("", [mail])
    assert home.json("import", input=mbox([mail, mail]))["skipped"] == 2


@pytest.mark.parametrize("empty", [b"", b"\n \n", BOM])
def test_an_empty_file_has_no_messages(home, empty):
    assert home.json("import", input=empty)["read"] == 0
    assert "empty" in home.run("explain", input=empty, status=65).err


@pytest.mark.parametrize("command", ["filter", "deliver"])
def test_a_delivery_is_one_message(home, command):
    data = mbox([ordinary(), A])
    result = home.run(command, input=data)
    assert "mbox of several" in result.err
    assert (result.stdout or enveloped(*home.visible())) == data
    for one in (ordinary(f"\n{PASTED}"), enveloped(with_length(ordinary(f"\n{PASTED}"))),
                enveloped(ordinary("\nFrom 09:30 on\nNote: tea\n"))):
        assert home.run(command, input=one).err == ""


def test_a_byte_order_mark_hides_no_notice(home):
    home.deliver(BOM + A, BOM + enveloped(B))
    assert [home.find(mail).dir for mail in (A, B)] == [".GitBox.kite"] * 2
    assert home.run("filter", input=BOM + C).stdout.endswith(b"gitbox\n" + C)
    assert home.run("filter", input=BOM + b"A: b\n\nc").stdout == BOM + b"A: b\n\nc"
    home.place(BOM + comment("a", 1, id=0))
    assert home.sweep()["folded"] == 1


def by_python(home, mails):
    box = mailbox.mbox(home.path / "box")
    for mail in mails:
        box.add(mail)
    box.close()


def by_formail(home, mails):
    need("formail")
    (home.path / "box").write_bytes(b"".join(
        subprocess.check_output(["formail"], input=mail) for mail in mails))


def by_mutt(home, mails):
    need("mutt", "tmux")
    old = mailbox.Maildir(home.path / "old")
    for mail in mails:
        old.add(mail)
    keys = f"<tag-pattern>~A<enter><tag-prefix><copy-message><kill-line>{home.path}/box<enter>"
    (home.path / "muttrc").write_text(
        f"set noconfirmappend noconfirmcreate nomark_old folder={home.path}\npush '{keys}<exit>'\n")
    tmux = ["tmux", "-S", home.path / "tmux"]
    subprocess.run([*tmux, "new-session", "-d", "mutt", "-n", "-F", home.path / "muttrc", "-f",
                    home.path / "old"], check=True, env={**home.env, "PATH": os.environ["PATH"]})
    if not wait_until(lambda: subprocess.run([*tmux, "ls"], capture_output=True).returncode, 30):
        subprocess.run([*tmux, "kill-server"])


LINES = ["", "", "text", "From here on", "From 09:30 UTC", "From ", "From: a@example.org", "-- ",
         "Note: x", "https://example.org/", " From x", "caf\u00e9 \udcff", "a\rb", "x" * 70_000,
         "Content-Length: 5", "\n" + PASTED, "> " + PASTED]


@pytest.mark.parametrize("seed", range(int(os.environ.get("GITBOX_SEEDS", 2))))
@pytest.mark.parametrize("write", [by_python, by_formail, by_mutt])
def test_what_others_write_comes_back_whole(home, write, seed):
    rng = random.Random(seed)
    # The other two write "From " and ">From " alike, so no reader can get both back.
    lines = LINES + [">From here", ">>From there"] * (write is by_mutt)
    mails = [ordinary("".join(line + "\n" for line in rng.choices(lines, k=rng.randrange(12)))
                      + f"end {n}\n", at=n) for n in range(40)]
    write(home, mails)
    home.run("import", home.path / "box")

    def bodies(messages):
        return sorted(message.split(b"\n\n", 1)[1] for message in messages)
    assert bodies(home.visible()) == bodies(mails)
