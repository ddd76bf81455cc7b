"""The ledger under a limit on the size of files, and what it drops with age."""
import resource

import pytest

from support.faults import NO_SYNCS, each_fault, ledger_is_sound
from support.home import FOLDED
from support.ledgers import execute, query
from support.mails import comment, ended, link, mbox
from support.processes import await_children

LIMIT = 1_000_000
DAY = 24 * 3600


def under(size=LIMIT):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
            "env": NO_SYNCS}


def deliver(home, *mails, size=LIMIT):
    for mail in mails:
        assert home.run("deliver", input=mail, **under(size)).err == ""


def long_threads(count, size=40_000):
    """Each has one long comment. Those of even number are merged."""
    for number in range(1, count + 1):
        yield comment(f"Text {number} " + "w" * size, number, number, number=number)
        if number % 2 == 0:
            yield ended(at=number, number=number)


def with_text(home):
    return {number for number, in query(home, "SELECT number FROM threads JOIN copies ON"
                                        " thread = threads.id JOIN revisions ON copy = seq")}


def still_folds(home, size=LIMIT):
    first, edit = comment("a", 9000, 9000, number=900), comment("b", 9001, 9000, number=900)
    deliver(home, first, edit, size=size)
    return home.find(first).dir == FOLDED and home.ledger.stat().st_size <= size


def history(home, number):
    revisions = home.json("history", link(number=number, anchor=f"issuecomment-{number}"))
    return [revision["text"] and revision["text"][:7] for revision in revisions["revisions"]]


def test_the_texts_of_the_oldest_finished_threads_go_first(home):
    deliver(home, *long_threads(25))
    shed = set(range(1, 26)) - with_text(home)
    assert len(shed) > 2 and sorted(shed) == list(range(2, 2 * len(shed) + 1, 2))
    assert still_folds(home)


def test_a_shed_text_is_read_from_its_mail_and_still_judges(home):
    mails = list(long_threads(60))
    deliver(home, *mails)
    assert 2 not in with_text(home) and history(home, 2) == ["Text 2 "]
    repeat = comment("Text 2 " + "w" * 40_000, 70, 2, number=2)
    deliver(home, repeat)
    assert home.find(repeat).dir == FOLDED
    home.find(mails[1]).path.unlink()
    assert history(home, 2) == [None]


def test_show_has_a_shed_text(home):
    deliver(home, *long_threads(30))
    assert 2 not in with_text(home) and "Text 2" in home.text("show", "kite#2")


@pytest.mark.parametrize("way", ["import", "sweep", "status"])
def test_other_commands_keep_to_the_limit_of_deliveries(home, way):
    deliver(home, comment("a", number=800))
    if way == "import":
        home.run("import", input=mbox(long_threads(60)))
    else:
        home.place(*long_threads(60))
        home.run(way)
    assert home.ledger.stat().st_size <= LIMIT and len(with_text(home)) < 25
    assert still_folds(home)


def test_an_import_under_a_limit_of_its_own(home):
    (archive := home.path / "archive").write_bytes(mbox(long_threads(100)))
    assert home.run("import", archive, **under()).err == ""
    assert query(home, "SELECT count(*) FROM copies") == [(150,)] and still_folds(home)


def test_a_limit_that_deliveries_no_longer_have_is_forgotten(home):
    deliver(home, comment("a", number=1))
    home.deliver(comment("b", id=101, number=1))
    home.run("import", input=mbox(long_threads(60)))
    assert len(with_text(home)) == 60


@pytest.mark.parametrize("scale", [1, 6], ids=["at once", "in the background"])
def test_a_ledger_that_is_too_large_already_becomes_usable(home, scale):
    home.run("import", input=mbox(long_threads(60, 40_000 * scale)))
    home.run("deliver", input=comment("a", number=800), **under(LIMIT * scale))
    assert not await_children()
    assert still_folds(home, LIMIT * scale)


def test_so_does_one_that_has_been_left_with_a_long_log(home):
    home.run("import", input=mbox(long_threads(60)))
    home.deliver(comment("x" * 500_000, -9, 500, number=2))
    assert home.ledger.with_name("ledger.db-wal").stat().st_size > LIMIT / 2
    assert still_folds(home)
    assert query(home, "SELECT count(*) FROM copies") == [(93,)] and len(with_text(home)) > 5


def test_room_in_a_large_ledger_is_made_in_the_background(home):
    for mail in long_threads(40, 240_000):
        deliver(home, mail, size=6 * LIMIT)
        assert not await_children()
    assert 2 not in with_text(home) and still_folds(home, 6 * LIMIT)


def test_past_all_texts_what_the_reader_decided_stays(home):
    home.rules()
    home.deliver(moved := comment("Keep.", 0, 1, number=1), comment("@me?", 0, 2, number=2),
                 comment("@me?", 0, 3, number=3))
    home.run("done", "kite#2")
    home.find(moved).move(home, ".ToDo")
    home.sweep()
    home.run("import", env=NO_SYNCS,
             input=mbox(comment("x", n, n, number=n // 40 + 10) for n in range(10, 3500)))
    assert still_folds(home) and query(home, "SELECT 1 FROM learned")
    assert query(home, "SELECT place FROM copies WHERE placed_by = 'reader'") == [("ToDo",)]
    assert [turn["thread"] for turn in home.json("status")["your_turn"]] == ["apache/kite#3"]


def test_a_kill_at_each_step_of_making_room(home, new_home):
    saved = new_home()
    saved.run("import", input=mbox(long_threads(4, 30_000)))
    saved.ledger.with_name("ledger.db-limit").write_text("150000\n")
    for _ in each_fault(home, saved, "kill", "prune", "--older-than", "9999w"):
        assert ledger_is_sound(home) and query(home, "SELECT count(*) FROM copies") == [(6,)]
    assert 2 not in with_text(home)


def three_runs(home):
    """Of 200 days ago, 20 days ago and today."""
    for id in (1, 2, 3):
        home.place(comment("a", 0, id), comment("b", 1, id))
        home.sweep()
    execute(home, f"UPDATE runs SET date = date - {DAY} * CASE run WHEN 1 THEN 200"
            " WHEN 2 THEN 20 ELSE 0 END")


def runs(home):
    return [run for run, in query(home, "SELECT run FROM runs UNION SELECT run FROM steps")]


def test_prune_drops_old_runs_but_never_the_latest(home):
    three_runs(home)
    home.run("prune", "--older-than", "30d")
    assert runs(home) == [2, 3]
    execute(home, "UPDATE runs SET date = 0")
    home.run("prune", "--older-than", "30d")
    assert runs(home) == [3]
    home.sweep("--undo")
    assert len(home.visible()) == 4


def test_old_bookkeeping_goes_by_itself(home):
    three_runs(home)
    execute(home, """INSERT INTO due VALUES (1, 2, 'cover', 0), (2, 2, 'cover', strftime('%s') + 0);
        INSERT INTO doubted VALUES (1, 0, 'relay', 0), (2, 0, 'junk', 1),
        (3, strftime('%s') + 0, 'relay', 0)""")
    for id in (10, 11):
        home.filter(comment("x" * 300_000, id=id))
    assert runs(home) == [2, 3] and query(home, "SELECT copy FROM due") == [(2,)]
    assert query(home, "SELECT id FROM doubted") == [(2,), (3,)]
