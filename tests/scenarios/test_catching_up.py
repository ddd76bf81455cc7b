"""`status` and the digest learn from the mailbox first."""
import fcntl
import sqlite3
import time
from contextlib import closing, contextmanager

import pytest

from support.faults import NO_SYNCS
from support.home import FOLDED
from support.mails import comment, opened, ordinary

SINCE = ("--since", "2020-01-01")
QUESTION = comment("@me why is that?", 10, actor="bob")


def turns(home):
    return [card["thread"] for card in home.json("status", *SINCE)["your_turn"]]


@contextmanager
def locked(home, suffix):
    with open(f"{home.ledger}-{suffix}", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def count(home, table):
    with closing(sqlite3.connect(home.ledger)) as database:
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


@pytest.fixture
def mine(home):
    home.rules('when = { mentions = "@me"; }; flag = true; folder = "Asked";')
    home.deliver(opened(actor="me"))


@pytest.mark.parametrize("dir", ["", ".Lists.kite", ".GitBox.kite"])
def test_mail_that_others_stored_is_learned_and_left_alone(home, mine, dir):
    home.place(QUESTION, dir=dir)
    before = home.messages()
    assert "why is that?" in home.text("digest", "--stdout", *SINCE)
    assert turns(home) == ["apache/kite#7"] and home.messages() == before


def test_a_delivery_without_the_ledger_is_caught_up(home, mine):
    with locked(home, "write"):
        assert "ledger" in home.run("deliver", input=QUESTION).err
    assert turns(home) == ["apache/kite#7"]


@pytest.mark.parametrize("suffix", ["write", "sweep"])
def test_the_answer_is_right_while_the_ledger_cannot_be_written(home, mine, suffix):
    home.place(QUESTION)
    with locked(home, suffix):
        assert turns(home) == ["apache/kite#7"]
    assert count(home, "copies") == 1


def test_it_needs_no_ledger(home):
    home.rules()
    home.place(QUESTION)
    assert turns(home) == ["apache/kite#7"]


@pytest.mark.parametrize("dir, flags", [(".Trash", "S"), ("", "ST")])
def test_my_reply_counts_though_i_have_binned_it(home, mine, dir, flags):
    home.deliver(QUESTION)
    home.place(comment("Because.", 20, id=101, actor="me"), dir=dir, flags=flags)
    assert turns(home) == []


def test_what_was_only_learned_is_still_new_to_a_sweep(home, mine):
    first, edit = comment("one", id=5), comment("two", 1, id=5)
    home.deliver(first)
    home.place(QUESTION, edit)
    turns(home)
    home.deliver(comment("other", number=8))
    assert (home.find(QUESTION).dir, home.find(first).dir) == ("", ".GitBox.kite")
    home.sweep("--new", "--refile")
    assert (home.find(QUESTION).dir, home.find(first).dir) == (".Asked", FOLDED)


def test_with_nothing_new_no_message_is_read(home, mine):
    letter = ordinary()
    home.place(letter)
    time.sleep(0.1)  # a folder that has only just changed gets no cursor
    turns(home)
    home.find(letter).path.write_bytes(QUESTION)
    assert turns(home) == []
    home.place(comment("@me and this?", 20, id=101, actor="bob"))
    assert "and this?" in home.text("status", *SINCE)


def test_without_the_mailbox_it_says_how_old_the_ledger_is(home, mine):
    home.deliver(QUESTION)
    turns(home)
    home.maildir.rename(home.path / "away")
    result = home.run("status", *SINCE)
    assert b"why is that?" in result.stdout and "last saw all of the mailbox 0m ago" in result.err


@pytest.mark.parametrize("command", [["sweep"], ["sweep", "--new"], ["status"]])
def test_the_places_of_mail_that_has_gone_are_forgotten(home, command):
    home.place(*(ordinary() for _ in range(5)))
    home.run(*command, env=NO_SYNCS)
    for path in home.paths()[1:]:
        path.unlink()
    home.place(ordinary())
    home.run(*command, env=NO_SYNCS)
    assert count(home, "swept") == 2
