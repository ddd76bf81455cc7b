import json
import os
import random
import re
import subprocess

import pytest

from support.home import ADDED, FOLDED, Home, added_headers
from support.mails import (comment, crlf, enveloped, github_comment, mbox, opened, ordinary,
                           removal, split)
from support.terminal import in_terminal

LETTER = ordinary("a\n\nFrom here on\n>From there\n\n", at=5)
FIRST, EDIT, REPEAT = comment("one"), comment("two", 1), comment("two", 2)
MBOX = mbox([FIRST, LETTER, EDIT, REPEAT])


def bare(data):
    return [mail[ADDED.match(mail).end():] for mail in split(data)]


def collapse(home, *arguments, **options):
    """The two files, and the summary."""
    rest = home.path / "rest"
    result = home.run("collapse", "--json", "--folded", rest, *arguments, **options)
    return result.stdout, rest.read_bytes(), json.loads(result.err)


def test_an_archive(home):
    (home.path / "in").write_bytes(MBOX)
    result = home.run("collapse", home.path / "in")
    assert bare(result.stdout) == [LETTER, EDIT] and result.stdout.startswith(mbox([LETTER]))
    assert added_headers(split(result.stdout)[1])["Verdict"] == "revised"
    assert result.err == "Read 4 messages: 3 notices, 2 folded. Wrote 2.\n"
    shown, rest, _ = collapse(home, input=MBOX)
    assert (shown, bare(rest)) == (result.stdout, [FIRST, REPEAT])


def test_nothing_of_the_users_is_touched_or_consulted(home):
    home.configure('log = "~/log";')
    home.deliver(comment("three", 9))
    before = home.snapshot()
    assert bare(home.run("collapse", input=MBOX).stdout) == [LETTER, EDIT]
    assert home.snapshot() == before


def traffic(seed):
    rng = random.Random(seed)
    mails = [opened()]
    for n in range(1200):  # more than a batch
        build = rng.choice([comment] * 5 + [github_comment, removal])
        actor = rng.choice(["alice", "bob", "ci[bot]"])
        fields = {} if build is github_comment else {"headers": "X-Status: D\n" * (n % 50 == 0)}
        mails.append(rng.choice(mails) if n % 40 == 0 else
                     build(rng.choice("abc"), n + rng.randrange(300), id=rng.randrange(150),
                           actor=actor, **fields))
    return mails + [LETTER]


@pytest.mark.parametrize("settings", ["", 'folded = "";', 'folded = "Old";'])
def test_it_folds_what_import_folds(home, settings):
    home.rules('when = { bot = true; }; keep = "latest";',
               'when = { actor = "bob"; source = "github"; }; fold = true;',
               settings='sources = ["gitbox", "github"]; keywords = true;' + settings)
    mails = traffic(settings)
    shown, rest, summary = collapse(home, input=mbox(mails))
    foreseen = home.json("import", "--dry-run", input=mbox(mails))
    imported = home.json("import", input=mbox(mails))
    in_sight = {stored.mail for stored in home.stored()
                if stored.dir not in (FOLDED, ".Old", ".Trash") and "a" not in stored.flags}
    assert bare(shown) == [mail for mail in dict.fromkeys(mails) if mail in in_sight]
    assert sorted(bare(shown) + bare(rest)) == sorted(mails)
    assert summary["folded"] == imported["folded"] > 500 and summary["written"] == len(in_sight)
    assert foreseen == imported


@pytest.mark.parametrize("data", [
    mbox([LETTER, LETTER]), crlf(mbox([LETTER])), mbox([ordinary("x\0" * 800_000 + "\nFrom y\n")]),
    mbox([b"Subject: no body\n"]), b""], ids=["twice", "crlf", "large", "bare", "empty"])
def test_ordinary_mail_passes_byte_for_byte(home, data):
    assert home.run("collapse", input=data).stdout == data


@pytest.mark.parametrize("envelope", [b"", b"From \n", b"From 0a1 Mon Sep 17 00:00:00 2001\n"])
def test_a_separator_is_made_where_there_is_no_sound_one(home, envelope):
    mail = ordinary("no newline")
    assert home.run("collapse", input=envelope + mail).stdout == (
        b"From MAILER-DAEMON Tue Nov 14 22:13:20 2023\n" + mail + b"\n\n")


def test_a_body_framed_by_its_length_is_quoted(home):
    body = "\n" + enveloped(FIRST).decode() + ">From here\n"
    mail = ordinary(body, headers=f"Content-Length: {len(body)}\n")
    shown = home.run("collapse", input=enveloped(mail)).stdout
    assert shown == mbox([mail]) == home.run("collapse", input=shown).stdout


def test_the_marks_of_a_maildir_go_into_headers(home):
    old = Home(home.path / "old")
    trash = ordinary(at=9)
    old.place(LETTER, flags="RS")
    old.place(EDIT)
    old.place(FIRST, flags="F")
    old.place(trash, dir=".Trash")
    shown, rest, summary = collapse(home, old.maildir)
    assert bare(shown) == [b"X-Status: F\n" + EDIT, b"Status: RO\nX-Status: A\n" + LETTER]
    assert bare(rest) == [b"X-Status: F\n" + FIRST, b"X-Status: D\n" + trash]
    assert summary["deleted"] == 1


def test_a_failed_write_is_an_error(home):
    with open("/dev/full", "wb") as full:
        assert "No space" in home.run("collapse", input=MBOX, stdout=full, status=74).err
    assert "No space" in home.run("collapse", "--folded", "/dev/full", input=MBOX, status=74).err
    reader, writer = os.pipe()
    os.close(reader)
    assert "not complete" in home.run("collapse", input=MBOX, stdout=writer, status=74).err
    os.close(writer)
    home.run("collapse", "--folded", home.path / "no/such", input=MBOX, status=73)


def test_without_room_for_its_temporary_file_it_writes_nothing(home):
    result = home.run("collapse", input=mbox(ordinary("x" * 400_000) for _ in range(3)),
                      env={"TMPDIR": str(home.path / "none")}, status=75)
    assert result.stdout == b"" and "temporary file" in result.err


def test_ctrl_c_writes_nothing(home):
    process = home.start("collapse", stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                         stderr=subprocess.PIPE)
    process.stdin.write(mbox([LETTER] * 2000))  # more than a pipe holds, so it is at work
    process.stdin.flush()
    process.send_signal(2)
    output, errors = process.communicate()
    assert (process.returncode, output) == (75, b"") and b"interrupted" in errors


def test_it_overwrites_no_input(home):
    archive = home.path / "in"
    archive.write_bytes(MBOX)
    home.run("collapse", archive, "--folded", archive, status=64)
    with open(archive, "ab") as same:
        home.run("collapse", archive, stdout=same, status=64)
    home.run("collapse", "--folded", archive, input=b"<html>", status=65)
    assert archive.read_bytes() == MBOX


def test_progress_goes_to_a_terminal_and_mail_does_not(home):
    archive = home.path / "in"
    archive.write_bytes(MBOX)
    assert "Subject:" not in in_terminal(home, "collapse", archive, status=64)
    screen = in_terminal(home, "collapse", archive, stdout=subprocess.DEVNULL)
    assert re.search("Judging .*%.*Wrote 2", screen)
