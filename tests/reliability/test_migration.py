"""A ledger and a Maildir as the release that wrote format 1 left them."""
import json
import re
import sqlite3
from contextlib import closing

import pytest

from support.faults import NO_SYNCS, each_fault, ledger_is_sound
from support.home import FOLDED, SOURCE
from support.mails import T0, comment, mbox, opened, review

USED = SOURCE / "tests/ledgers/used-1"
KITE, CAFE = ".GitBox.kite", ".Caf&AOk-"
UNRELATED = comment("x", number=20, message_id="unrelated@x")


def query(home, sql):
    with closing(sqlite3.connect(home.ledger)) as database, database:
        return database.execute(sql).fetchall()


def set_up(home):
    for name, text in json.loads((USED / "home.json").read_text()).items():
        if name.split("/")[-2] in ("new", "cur"):
            home.folder("/".join(name.split("/")[1:-2]))
        (home.path / name).parent.mkdir(parents=True, exist_ok=True)
        (home.path / name).write_text(text)
    home.ledger.parent.mkdir(parents=True)
    with closing(sqlite3.connect(home.ledger)) as database:
        database.executescript((USED / "ledger.sql").read_text())
    return home


@pytest.fixture
def used(home):
    return set_up(home)


def as_format_1(home):
    """Keeps of the ledger what that format has columns for."""
    new = home.ledger.with_name("new.db")
    query(home, f"VACUUM INTO '{new}'")
    for path in home.ledger.parent.glob("ledger.db*"):
        path.unlink()
    with closing(sqlite3.connect(home.ledger)) as database:
        database.executescript((USED.parent / "format-1.sql").read_text())
        database.execute(f"ATTACH '{new}' AS new")
        for table in ("threads", "copies", "revisions", "facts"):
            columns = ", ".join(row[1] for row in database.execute(f"PRAGMA table_info({table})"))
            database.executescript(f"DELETE FROM {table}; INSERT OR IGNORE INTO {table}"
                                   f" SELECT {columns} FROM new.{table}")


def where(home):
    return {re.search(rb"Message-ID: <(.*)@", s.data)[1].decode(): (s.dir, s.flags)
            for s in home.stored()}


def changes(home, *arguments, **options):
    before = where(home)
    assert home.run(*arguments, **options).err == ""
    return {name: place for name, place in where(home).items() if before.get(name) != place}


PENDING = {"pending-old": (FOLDED, "S")}
UNDONE = {"swept-old": (CAFE, "FS"), "swept-noise-read": (CAFE, "FS"), "swept-new": ("", ""),
          "swept-noise": ("", "")}


def test_a_delivery_finishes_the_pending_retirement(used):
    assert changes(used, "deliver", input=UNRELATED) == {"unrelated": (KITE, ""), **PENDING}
    assert query(used, "PRAGMA user_version") == [(2,)]


def test_a_sweep_has_nothing_else_to_do(used):
    assert used.sweep("--new", "--dry-run")["summary"]["read"] < len(used.paths())
    assert changes(used, "sweep") == PENDING


@pytest.mark.parametrize("before", [[], ["deliver"], ["sweep"]])
def test_status_and_show_work_at_each_stage(home, before):
    """Format 1 has neither the date of a mention nor the file of a comment."""
    home.rules()
    home.deliver(opened(), review(["@me?", "And here."], 1), comment("Ping.", 2, 9))
    as_format_1(home)
    for command in before:
        home.run(command, input=UNRELATED)
    (turn,) = home.json("status")["your_turn"]
    assert (turn["reason"], turn["by"], turn["unread"]) == ("mention", "bob", 3)
    assert home.text("show", "kite#7").count("  src/main.c\n") == 2


def test_a_post_that_the_old_release_only_learned_of_counts(home):
    home.rules()
    home.run("import", "--learn", input=mbox([opened(), comment("Why?", 1, 1, "me")]))
    as_format_1(home)
    home.deliver(comment("Because.", 2, 2))
    assert [turn["reason"] for turn in home.json("status")["your_turn"]] == ["answer"]


def test_the_old_sweep_can_be_undone(used):
    assert used.sweep("--undo", "--dry-run")["summary"]["moves"] == 4
    assert changes(used, "sweep", "--undo") == UNDONE
    assert used.sweep()["run"] == 2


@pytest.mark.parametrize("then", ["sweep", "undo"])
def test_an_old_sweep_that_died_before_a_move(used, then):
    stored = next(s for s in used.stored() if b"swept-noise@" in s.data)
    stored.path.rename(used.maildir / "new" / stored.path.name.split(":")[0])
    query(used, "UPDATE moves SET status = 'planned'")
    used.sweep(*["--undo"] * (then == "undo"))
    assert where(used)["swept-noise"] == ((FOLDED, "S") if then == "sweep" else ("", ""))
    assert then == "sweep" or UNDONE.items() <= where(used).items()


def test_what_it_folded_comes_back(used):
    used.rules()
    used.run("unmute", "kite#9")
    assert changes(used, "sweep") == {
        "noise": (KITE, ""), "muted": (KITE, ""), "report-1": (KITE, ""), "swept-noise": ("", ""),
        "swept-noise-read": (CAFE, "FS"), **PENDING}


def test_its_copies_are_covers_and_can_be_retired(used):
    used.deliver(UNRELATED)
    again = comment("swept-new", 50, 1, message_id="again@x", footer="")
    assert changes(used, "deliver", input=again) == {"again": (FOLDED, "S")}
    assert changes(used, "deliver", input=comment("edit", 50, 10, message_id="edit@x")) == {
        "edit": (KITE, ""), "handed": (FOLDED, "S")}


def test_facts_get_their_dates_and_none_is_lost(used):
    before = set(query(used, "SELECT thread, kind, value, made_by FROM facts"))
    used.deliver(UNRELATED)
    assert before < set(query(used, "SELECT thread, kind, value, made_by FROM facts"))
    assert query(used, "SELECT value, made_by, facts.date, post FROM facts JOIN copies ON copy = id"
                 " WHERE kind = 'mention'") == [("me", "alice", T0, "opening")]
    threads = used.json("threads")
    assert [t["reviewers"] for t in threads if t["thread"].endswith("#5")] == [["erin"]]


def test_the_documented_columns_stay_readable(used):
    queries = ["SELECT id, post, verdict, ground, date, confirmed, standing, cover, folded, dir,"
               " base, tags, rules FROM copies WHERE message_id != 'pending-old@x' AND seq < 100",
               "SELECT repo, number, title, author, state FROM threads WHERE number < 20",
               "SELECT run, status, date, copy FROM moves ORDER BY date",
               "SELECT post, revision, current_copy FROM comments WHERE post != 'issuecomment-100'"]
    before = [query(used, sql) for sql in queries]
    used.deliver(UNRELATED)
    after = [query(used, sql) for sql in queries]
    assert all(rows and rows == now[:len(rows)] for rows, now in zip(before, after))


def test_reading_does_not_migrate(used):
    before = used.ledger.read_bytes()
    assert used.json("stats")["notices"] == len(used.paths())
    assert used.ledger.read_bytes() == before and query(used, "PRAGMA user_version") == [(1,)]


def test_a_large_ledger_is_migrated_in_slices(used):
    query(used, "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50000)"
          " INSERT INTO copies (id, thread, actor, event, source, post, message_id, date, verdict,"
          " ground, supersedes, standing, folded, folder, base, tags, rules) SELECT i, 1, 'u' || i,"
          " 'comment', 'gitbox', '', '', i, 'new', 'no_id', '', '', '', '', '', '', '' FROM n")
    dated = "SELECT count(*) FROM facts WHERE date <= 50000"
    keys = ("SELECT count(*) FROM pragma_index_list('threads') AS list,"
            " pragma_index_info(list.name) WHERE list.origin = 'u'")
    threads = "SELECT * FROM threads"
    assert changes(used, "deliver", input=UNRELATED) == {"unrelated": (KITE, ""), **PENDING}
    assert (query(used, dated), query(used, keys)) == ([(1000,)], [(2,)])
    before = query(used, threads)
    assert changes(used, "sweep", "--undo") == UNDONE
    assert (query(used, dated), query(used, keys)) == ([(50000,)], [(4,)])
    assert query(used, threads) == before


@pytest.mark.parametrize("command", [["deliver"], ["sweep", "--undo", "1"]], ids=lambda c: c[0])
def test_a_kill_at_each_step(home, new_home, command):
    for _ in each_fault(home, set_up(new_home()), "kill", *command, input=UNRELATED):
        assert ledger_is_sound(home)
        home.run("deliver", input=UNRELATED, env=NO_SYNCS)
        home.run("sweep", "--undo", "1", env=NO_SYNCS)
        assert {**UNDONE, **PENDING}.items() <= where(home).items()
        assert len(query(home, "SELECT 1 FROM facts WHERE kind = 'mention' AND date")) == 1
