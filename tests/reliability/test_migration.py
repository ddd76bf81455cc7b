"""Ledgers and Maildirs as the releases that wrote formats 1 and 2 left them."""
import fcntl
import re
import sqlite3
from contextlib import closing

import pytest

from support.faults import NO_SYNCS, each_fault, ledger_is_sound
from support.home import FOLDED
from support.ledgers import execute, query, unpack
from support.mails import T0, comment
from support.processes import await_children

KITE, CAFE = ".GitBox.kite", ".Caf&AOk-"
UNRELATED = comment("x", number=20, message_id="unrelated@x")


@pytest.fixture(params=["used-1", "half-2"])
def used(home, request):
    """The second is the first, halfway into format 2."""
    return unpack(home, request.param)


@pytest.fixture
def second(home):
    return unpack(home, "used-2")


def format_of(home):
    return query(home, "PRAGMA user_version")[0][0]


def where(home):
    return {re.search(rb"Message-ID: <(.*)@", s.data)[1].decode(): (s.dir, s.flags)
            for s in home.stored()}


def changes(home, *arguments, **options):
    before = where(home)
    assert home.run(*arguments, **options).err == ""
    return {name: place for name, place in where(home).items() if before.get(name) != place}


def turns(home):
    return {turn["thread"]: turn["reason"] for turn in home.json("status")["your_turn"]}


PENDING = {"pending-old": (FOLDED, "S")}
UNDONE = {"swept-old": (CAFE, "FS"), "swept-noise-read": (CAFE, "FS"), "swept-new": ("", ""),
          "swept-noise": ("", "")}


def test_a_delivery_finishes_the_pending_retirement(used):
    assert changes(used, "deliver", input=UNRELATED) == {"unrelated": (KITE, ""), **PENDING}
    assert format_of(used) == 3


def test_a_sweep_has_nothing_else_to_do(used):
    assert used.sweep("--new", "--dry-run")["summary"]["read"] < len(used.paths())
    assert changes(used, "sweep") == PENDING


@pytest.mark.parametrize("before", [[], ["deliver"], ["sweep"]])
def test_status_and_show_work_at_each_stage(home, before):
    """Format 1 has neither the date of a mention nor the file of a comment."""
    unpack(home, "learned-1")
    for command in before:
        home.run(command, input=UNRELATED)
    (turn,) = home.json("status")["your_turn"]
    assert (turn["reason"], turn["by"], turn["unread"]) == ("mention", "bob", 3)
    assert home.text("show", "kite#7").count("  src/main.c\n") == 2


def test_a_post_that_the_old_release_only_learned_of_counts(home):
    unpack(home, "learned-1")
    home.deliver(comment("Because.", 2, 2, number=8))
    assert turns(home)["apache/kite#8"] == "answer"


def test_the_old_sweep_can_be_undone(used):
    assert used.sweep("--undo", "--dry-run")["summary"]["moves"] == 4
    assert changes(used, "sweep", "--undo") == UNDONE
    assert used.sweep()["run"] == 2


@pytest.mark.parametrize("then", ["sweep", "undo"])
def test_an_old_sweep_that_died_before_a_move(used, then):
    stored = next(s for s in used.stored() if b"swept-noise@" in s.data)
    stored.path.rename(used.maildir / "new" / stored.path.name.split(":")[0])
    query(used, f"UPDATE {'moves' if format_of(used) == 1 else 'moves_1'} SET status = 'planned'")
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
    queries = ["SELECT id, post, verdict, ground, date, confirmed, standing, cover, folded,"
               " tags, rules FROM copies WHERE message_id != 'pending-old@x' AND seq < 100",
               "SELECT repo, number, title, author, state FROM threads WHERE number < 20",
               "SELECT post, revision, current_copy FROM comments WHERE post != 'issuecomment-100'"]
    before = [query(used, sql) for sql in queries]
    used.deliver(UNRELATED)
    after = [query(used, sql) for sql in queries]
    assert all(rows and rows == now[:len(rows)] for rows, now in zip(before, after))


def test_reading_leaves_a_small_ledger_as_it_is(home):
    used = unpack(home, "used-1")
    before = used.ledger.read_bytes(), format_of(used)
    assert used.json("stats")["notices"] == len(used.paths())
    assert (used.ledger.read_bytes(), format_of(used)) == before


def test_what_we_put_somewhere_is_told_from_what_we_found(second):
    second.filter(UNRELATED)
    rows = query(second, "SELECT message_id, placed_by, place, by_rule FROM copies")
    assert {("archived@x", "unknown", "Archive", 0), ("archived-old@x", "us", "GitBox/Folded", 0),
            ("swept@x", "us", "Carol", 1), ("open@x", "us", "GitBox/kite", 0),
            ("moved@x", "reader", "ToDo", 0), ("pending-new@x", "host", "", 0)} <= set(rows)


def test_the_readers_folders_keep_their_mail(second):
    assert changes(second, "sweep", "--refile") == PENDING


def test_each_run_of_format_2_can_be_undone(second):
    assert changes(second, "sweep", "--undo") == {"swept": ("", ""), "swept-noise": ("", "")}
    assert changes(second, "sweep", "--undo") == {"archived-old": (".Archive", "S")}
    assert "archived-old" not in changes(second, "sweep", "--new", "--refile")


def test_done_marks_and_learned_threads_carry_over(second):
    assert turns(second) == {"apache/kite#9": "mention"}
    second.deliver(comment("So.", 2, 31, number=10))
    assert turns(second) == {"apache/kite#9": "mention", "apache/kite#10": "answer"}
    assert query(second, "SELECT done_date FROM threads WHERE done") == [(T0 + 6,)]
    second.deliver(comment("@me, newer?", 60, 32, number=8))
    assert "apache/kite#8" in turns(second)


def test_bookkeeping_carries_over(second):
    ((digest,),) = query(second, "SELECT value FROM notes WHERE name = 'digest'")
    query(second, "INSERT INTO unsettled VALUES (1, 2)")
    second.filter(UNRELATED)
    notes = dict(query(second, "SELECT name, value FROM notes"))
    assert f"{notes['digest_date']} {notes['digest_serial']}" == digest and "digest" not in notes
    assert query(second, "SELECT times FROM due_threads WHERE thread = 1") == [(2,)]
    assert second.sweep("--new", "--dry-run")["summary"]["read"] < len(second.paths())


def test_an_old_report_is_outdated_only_by_one_of_its_kind(second):
    def report(text, id):
        return comment(text, id, id, "github-actions[bot]", message_id=f"{id}@x")
    assert "licence" not in changes(second, "deliver", input=report("The preview is ready.", 40))
    assert "licence" in changes(second, "deliver", input=report("Licence check failed.", 41))


def test_what_the_user_has_added_survives_where_it_can(used):
    execute(used, """CREATE TABLE mine (actor); CREATE TABLE routes (bus);
        INSERT INTO routes VALUES (9);
        CREATE VIEW titles AS SELECT title FROM threads JOIN facts ON thread = id;
        CREATE INDEX by_date ON copies (date); CREATE INDEX by_dir ON copies (dir);
        CREATE TRIGGER good AFTER INSERT ON copies BEGIN INSERT INTO mine VALUES (new.actor); END;
        CREATE TRIGGER bad AFTER UPDATE ON copies BEGIN INSERT INTO mine VALUES (new.base); END""")
    said = used.run("deliver", input=UNRELATED).err
    lost = re.findall(r"cannot keep this: CREATE \w+ (\w+)", said)
    assert lost == ["by_dir", "bad"] and PENDING.items() <= where(used).items()
    assert query(used, "SELECT * FROM mine, my_routes") == [("alice", 9)]
    assert query(used, "SELECT DISTINCT * FROM titles") == [("Tune it",)]
    assert query(used, "SELECT tbl_name FROM sqlite_master WHERE name = 'by_date'") == [("copies",)]


def enlarge(home):
    query(home, "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)"
          " INSERT INTO copies (id, thread, actor, event, source, post, message_id, date, verdict,"
          " ground, supersedes, standing, folded, folder, base, tags, rules) SELECT i, 1, 'u' || i,"
          " 'comment', 'gitbox', '', hex(zeroblob(100)), i, 'new', 'no_id', '', '', '', '', '', '',"
          " '' FROM n")


@pytest.mark.parametrize("command", ["deliver", "filter", "stats"])
def test_any_command_gets_a_large_ledger_converted(used, command):
    enlarge(used)
    with closing(sqlite3.connect(used.ledger)) as open_meanwhile:
        open_meanwhile.execute("SELECT * FROM threads").fetchall()
        used.run(command, input=UNRELATED)
        assert not await_children()
        dated = "SELECT count(*) FROM facts WHERE date <= 20000"
        assert open_meanwhile.execute(dated).fetchall() == [(20000,)]
    assert changes(used, "sweep", "--undo") == UNDONE


def test_deliveries_go_on_during_a_conversion_and_are_caught_up(home):
    enlarge(unpack(home, "used-1"))
    with open(f"{home.ledger}-write", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # as the process that converts it does
        result = home.run("deliver", input=(mention := comment("@me?", number=30)))
        assert "being converted" in result.err and home.find(mention).dir == KITE
    assert not await_children()
    assert turns(home)["apache/kite#30"] == "mention"


@pytest.mark.parametrize("name, command", [
    ("used-1", "deliver"), ("used-1", "sweep --undo 1"), ("half-2", "deliver")])
def test_a_kill_at_each_step(home, new_home, name, command):
    for _ in each_fault(home, unpack(new_home(), name, home.path), "kill", *command.split(),
                        input=UNRELATED):
        assert ledger_is_sound(home)
        home.run("deliver", input=UNRELATED, env=NO_SYNCS)
        home.run("sweep", "--undo", "1", env=NO_SYNCS)
        assert {**UNDONE, **PENDING}.items() <= where(home).items()
        assert len(query(home, "SELECT 1 FROM facts WHERE kind = 'mention' AND date")) == 1


def test_a_kill_at_each_step_from_format_2(home, new_home):
    for _ in each_fault(home, unpack(new_home(), "used-2", home.path), "kill", "filter",
                        input=UNRELATED):
        assert ledger_is_sound(home)
        assert changes(home, "sweep", env=NO_SYNCS) == PENDING
        assert turns(home) == {"apache/kite#9": "mention"}


def test_sign_offs_and_checks_are_read_from_the_stored_texts(second):
    execute(second, "UPDATE revisions SET text = CAST('LGTM' AS BLOB) WHERE copy = 4;"
                    "UPDATE revisions SET text = CAST('-1 overall' AS BLOB) WHERE copy = 1;"
                    "UPDATE copies SET actor = 'tez-yetus' WHERE seq = 1")
    (thread,) = [row for row in second.json("threads") if row["thread"] == "apache/kite#7"]
    assert (thread["approved_by"], thread["checks"]) == (["carol"], "failing")


def test_an_older_wording_that_comes_late_is_stale(used):
    """Format 1 had one date for a text."""
    used.deliver(UNRELATED)
    late = comment("an older wording", -50, 1, message_id="older@x")
    assert changes(used, "deliver", input=late) == {"older": (FOLDED, "S")}


def test_what_the_old_release_has_undone_stays_undone(second):
    execute(second, """UPDATE steps SET status = 'undone' WHERE seq = 3;
                       UPDATE copies SET place = 'INBOX' WHERE message_id = 'swept@x'""")
    second.filter(UNRELATED)
    assert query(second, "SELECT message_id FROM copies WHERE is_undone") == [("swept@x",)]


@pytest.mark.parametrize("by_rule, flags", [(True, ""), (False, "S")])
def test_a_restore_tells_whose_read_mark_an_old_fold_has_kept(second, by_rule, flags):
    if by_rule:
        execute(second, r"""INSERT INTO steps SELECT 9, run, status, date - 1, 0, 'label', copy, 0,
            message_id, from_folder, from_key, 'new/2.other.host', from_folder, from_key, '\Seen',
            '', '', '', 0, '', '', '', 0, '\Seen' FROM steps WHERE seq = 1""")
    assert changes(second, "sweep", "--restore")["archived-old"] == (".Archive", flags)


def test_mail_that_a_host_filed_and_the_old_release_swept_is_ours(home):
    """Only its header tells it from mail that was found in a folder of the reader's."""
    home.rules('folder = "Work";')
    home.folder(".Work")
    (home.maildir / ".Work/cur/1.host:2,S").write_bytes(home.run("filter", input=UNRELATED).stdout)
    home.run("sweep")
    execute(home, "UPDATE copies SET placed_by = 'unknown', by_rule = 0")
    assert changes(home, "sweep", "--restore") == {"unrelated": ("", "S")}
