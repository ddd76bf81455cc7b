"""The ledger when it cannot be used, and its formats."""
import errno
import fcntl
import sqlite3
from contextlib import closing

import pytest

from bench.ageing import age
from support.faults import fault, restore, trace
from support.home import SOURCE, added_headers
from support.hosts import hand_over, install_program, run_as_user
from support.ledgers import execute, query
from support.mails import comment, opened


def damage(home):
    execute(home, "PRAGMA wal_checkpoint")
    home.ledger.write_bytes(b"not a database" * 500)


def damage_inside(home):
    execute(home, "PRAGMA wal_checkpoint")
    data = home.ledger.read_bytes()
    home.ledger.write_bytes(data[:2048] + b"\xff" * (len(data) - 2048))


@pytest.mark.parametrize("command", ["filter", "deliver"])
@pytest.mark.parametrize("spoil, advice", [
    (damage, "--rebuild"), (damage_inside, "--rebuild"),
    (lambda home: execute(home, "PRAGMA user_version = 99"), "upgrade"),
    (lambda home: execute(home, "PRAGMA application_id = 0"), "another program")])
def test_mail_is_shown_and_the_file_left_alone(home, command, spoil, advice):
    home.rules('when = { actor = "alice"; }; tags = "a";', 'when = { author = "*"; }; tags = "b";')
    home.deliver(opened(), comment("a"))
    spoil(home)
    before = home.ledger.read_bytes()
    repeat = comment("a", 1)
    result = home.run(command, input=repeat)
    headers = home.find(repeat).headers if command == "deliver" else added_headers(result.stdout)
    assert (headers["Verdict"], headers["Tags"]) == ("new", "a")
    assert advice in result.err and len(result.err.splitlines()) == 1
    assert home.ledger.read_bytes() == before


def test_an_unwritable_ledger(home):
    home.deliver(comment("a"))
    install_program(home)
    hand_over(home)
    for path in home.ledger.parent.iterdir():
        path.chmod(0o400)
    result = run_as_user(home, "gitbox-filter", "deliver", input=comment("a", 1))
    assert b"permissions" in result.stderr and len(home.visible()) == 2


@pytest.mark.parametrize("spoil", [damage, damage_inside, lambda home: None])
def test_a_rebuild_keeps_the_old_file(home, spoil):
    home.deliver(comment("a"))
    spoil(home)
    home.sweep("--rebuild")
    assert home.ledger.with_name("ledger.db.old1").stat().st_size
    assert home.filter(comment("b", 1))["Verdict"] == "revised"


@pytest.mark.parametrize("dump", sorted((SOURCE / "tests/ledgers").glob("*.sql")),
                         ids=lambda p: p.stem)
def test_every_released_format_opens_whole(home, dump):
    """Also pins the digests: a ledger is of no use if a message's identity changes."""
    execute(home, dump.read_text())
    home.rules('when = { author = "alice"; involved = true; }; tags = "mine";')
    assert home.json("explain", input=comment("one @me", 1, message_id="1@x"))["delivered"]
    assert [r["text"] for r in home.json("history", input=comment("x"))["revisions"]] == [
        "one @me", "two"]
    assert home.filter(comment("two", 3))["Verdict"] == "duplicate"
    headers = home.filter(comment("three", 4))
    assert (headers["Revision"], headers["Supersedes"], headers["Tags"]) == ("3", "<2@x>", "mine")


SCHEMA = "SELECT name, sql FROM sqlite_master ORDER BY name"


@pytest.mark.parametrize("dump", sorted((SOURCE / "tests/ledgers").rglob("*.sql")),
                         ids=lambda p: f"{p.parent.name}/{p.stem}")
def test_the_present_format_has_one_shape(home, new_home, dump):
    fresh = new_home()
    fresh.deliver(comment("a"))
    execute(home, dump.read_text())
    home.filter(comment("a", number=99))
    assert query(home, SCHEMA) == query(fresh, SCHEMA)
    assert query(home, "SELECT DISTINCT typeof(text) FROM revisions") == [("text",)]


@pytest.mark.parametrize("column", ["source", "verdict", "standing", "folded", "placed_by"])
def test_an_unknown_value_is_damage(home, column):
    mail = comment("a")
    home.deliver(mail)
    execute(home, f"UPDATE copies SET {column} = 'odd'")
    assert f'`{column}` holds the unknown value "odd"' in home.run("filter", input=mail).err
    assert home.run("deliver", input=comment("a", 1)).returncode == 0 and len(home.visible()) == 2


def test_a_trigger_of_the_users_can_do_mathematics(home):
    """The program does not load libm until then."""
    home.deliver(comment("a"))
    execute(home, """CREATE TABLE mine (root, power);
        CREATE TRIGGER sums AFTER INSERT ON copies BEGIN
        INSERT INTO mine VALUES (sqrt(new.seq * 8), pow(new.seq, 3)); END""")
    home.deliver(comment("b", id=2))
    with closing(sqlite3.connect(home.ledger)) as database:
        assert database.execute("SELECT * FROM mine").fetchall() == [(4, 8)]


def lengthen_log(home):
    home.deliver(comment("a"))
    home.deliver(comment("x" * 300_000, id=1))


@pytest.mark.parametrize("writer", ["ours", "another program"])
def test_the_log_is_not_copied_back_beside_a_writer(home, writer):
    lengthen_log(home)
    before = home.ledger.stat().st_size
    with closing(sqlite3.connect(home.ledger)) as database, open(f"{home.ledger}-write") as lock:
        database.execute("BEGIN IMMEDIATE" if writer == "another program" else "SELECT 1 FROM runs")
        if writer == "ours":
            fcntl.flock(lock, fcntl.LOCK_EX)
        assert "locked" in home.run("deliver", input=comment("b", 1)).err
        assert home.ledger.stat().st_size == before
        database.rollback()
        fcntl.flock(lock, fcntl.LOCK_UN)
        home.deliver(comment("c", 2))
        assert home.ledger.stat().st_size > before


def test_a_log_that_cannot_be_copied_back_is_reported(home, new_home):
    saved = new_home()
    lengthen_log(saved)
    restore(home, saved)
    at = trace(home, "deliver", input=comment("b", 1)).index(("write", str(home.ledger))) + 1
    restore(home, saved)
    result = home.run("deliver", input=(edit := comment("b", 1)), env=fault(errno.EFBIG, at))
    assert "cannot empty the log" in result.err and home.find(edit).headers["Verdict"] == "revised"


def test_the_benchmark_can_age_a_ledger_of_this_format(home):
    home.deliver(comment("one"))
    age(home, 100)
    home.deliver(comment("two", 1))
    assert sorted(thread["mails"] for thread in home.json("threads")) == [2] + [10] * 10
