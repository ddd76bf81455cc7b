import json
import re
import shlex
import subprocess

import pytest

from support.home import FOLDED
from support.mails import comment, ended, opened, ordinary, removal, review
from support.terminal import in_terminal

FIRST, EDIT, REPEAT, GONE, LETTER = MAILS = (
    comment("one"), comment("two", 1), comment("two", 2), removal("two", 3), ordinary())


def where(home, *mails):
    return [(stored.dir, stored.flags) for stored in map(home.find, mails)]


def test_a_sweep_only_moves_and_can_be_undone(home):
    home.configure('inboxes = ["Old"];')
    home.place(GONE, REPEAT, LETTER, EDIT)
    home.place(FIRST, dir=".Old", flags="FS")
    before = home.snapshot(home.maildir)
    summary = home.sweep()
    assert where(home, *MAILS) == [(FOLDED, "FS"), ("", "F"), (FOLDED, "S"), (FOLDED, "S"),
                                   ("", "")]
    assert [summary[key] for key in ("read", "notices", "folded", "filed", "run")] == [
        5, 4, 3, {"GitBox/Folded": 3}, 1]
    assert sorted(home.messages().values()) == sorted(before.values())
    assert home.sweep()["moves"] == 0
    home.sweep("--undo")
    assert home.messages() == before
    home.run("sweep", "--undo", status=66)
    assert home.sweep()["folded"] == 3


@pytest.mark.parametrize("delivered", [[], [opened()]])
def test_a_dry_run_changes_nothing_and_tells_the_truth(home, delivered):
    home.deliver(*delivered)
    home.place(*MAILS)
    before = home.snapshot()
    plan = home.sweep("--dry-run")
    assert re.search(r"From INBOX: Fold to GitBox/Folded \(duplicate\)\n"
                     r" +1  apache/kite#7 +Tune it\n",
                     home.text("sweep", "--dry-run"))
    assert home.snapshot() == before
    assert len(plan["plan"]) == plan["summary"]["moves"] == home.sweep()["moves"] == 3


@pytest.mark.parametrize("dir", [".Trash", ".Junk", ".Sent", ".Drafts", ".INBOX.Trash.2020"])
def test_special_folders_are_swept_only_if_named(home, dir):
    home.place(FIRST, EDIT, dir=dir)
    assert home.sweep()["read"] == 0
    summary = home.sweep(dir[1:].replace(".", "/"))
    assert (summary["read"], summary["folded"]) == (2, dir in (".Sent", ".Drafts"))


def test_a_wrong_folder_or_maildir_is_named(home):
    assert "not a Maildir" in home.run("sweep", status=66).err
    home.folder(".Lists.kite")
    assert "did you mean Lists/kite" in home.run("sweep", "List/kite", status=66).err


@pytest.mark.parametrize("fate", ["trashed", "deleted", "marked", "folded by a rule"])
def test_nothing_is_folded_for_a_copy_that_is_out_of_sight(home, fate):
    home.filter(FIRST)
    home.filter(EDIT)
    home.place(FIRST, REPEAT)
    if fate == "folded by a rule":
        home.rules('when = { verdict = "revised"; }; fold = true;')
    if fate != "deleted":
        home.place(EDIT, dir=".Trash" * (fate == "trashed"), flags="T" * (fate == "marked"))
    home.sweep()
    # The wish to hide a mail extends to its repeats.
    assert where(home, FIRST, REPEAT) == [
        ("", ""), (FOLDED, "S") if fate == "folded by a rule" else ("", "")]


def test_another_file_of_the_same_name_stands_for_nothing(home):
    home.deliver(EDIT)
    path = home.find(EDIT).path
    path.unlink()
    (home.folder("") / "new" / path.name).write_bytes(LETTER)
    home.place(REPEAT)
    assert home.sweep()["moves"] == 0


def test_a_rebuild_keeps_the_only_visible_copy_of_a_restored_wording(home):
    restored, between = review("a", 2), review(["b", "extra"], 1)
    first = review("a")
    home.deliver(first, restored, between)
    assert home.sweep("--rebuild")["moves"] == 0
    assert home.visible() == sorted([first, between])


def test_a_sweep_after_deliver_changes_nothing_nor_does_a_rebuild(home):
    home.rules('when = { bot = true; }; keep = "latest"; flag = true; tags = "a";',
               settings="keywords = true;")
    home.deliver(REPEAT, EDIT, FIRST, GONE, REPEAT, LETTER,
                 *(comment("x", id=n, actor="ci[bot]") for n in (2, 3, 1)))
    assert home.sweep("--refile")["moves"] == 0
    assert home.sweep("--rebuild")["moves"] == 0
    assert REPEAT in home.visible()


def test_rules_see_all_that_is_known_and_only_refile_moves(home):
    home.rules('when = { involved = true; }; folder = "Mine"; flag = true; tags = "mine";',
               'when = { state = "merged"; idle = "30d"; }; folder = "Archive";',
               settings="keywords = true;")
    mails = opened(), comment("x", 5, actor="me"), ended(number=8), opened(number=9)
    home.place(*mails, flags="S")
    home.sweep()
    assert where(home, *mails) == [("", "FSa"), ("", "FSa"), ("", "S"), ("", "S")]
    home.find(mails[0]).rename("Sa")
    home.sweep("--refile")
    assert where(home, *mails) == [(".Mine", "Sa"), (".Mine", "FSa"), (".Archive", "S"), ("", "S")]
    assert home.sweep("--refile")["moves"] == 0


def test_what_the_reader_moved_stays(home):
    home.deliver(FIRST, EDIT)
    home.rules('folder = "All"; flag = true;')
    for n, mail in enumerate((FIRST, EDIT)):
        home.find(mail).path.rename(home.folder(".Keep") / f"cur/renamed{n}:2,")
    assert home.sweep("--refile")["moves"] == 0


def test_keep_latest_and_mute(home):
    home.rules('when = { bot = true; }; keep = "latest";')
    home.run("mute", "kite#8")
    reports = [comment("x", 9 - n, id=n, actor="ci[bot]") for n in range(1, 4)]
    home.place(*reports, opened(number=8))
    home.sweep()
    assert home.visible() == reports[-1:]


def test_one_message_twice(home):
    home.place(FIRST, FIRST)
    home.place(FIRST, dir=".Copied")
    home.sweep()
    assert sorted(stored.dir for stored in home.stored()) == ["", ".Copied", FOLDED]
    assert home.sweep()["moves"] == 0


def test_new_reads_only_new_files_but_folds_old_ones(home):
    home.place(FIRST, LETTER)
    assert home.sweep("--new")["read"] == 2
    home.find(FIRST).rename("S")
    home.place(EDIT)
    assert home.sweep("--new")["read"] == 1
    assert where(home, FIRST) == [(FOLDED, "S")]
    assert home.sweep("--new")["read"] == 0


def test_undo_heeds_later_deliveries_and_the_reader(home):
    home.rules('folder = "All";')
    home.place(FIRST, EDIT)
    home.sweep("--refile")
    home.find(FIRST).rename("RS")
    last = comment("three", 9)
    home.deliver(last)
    home.place(opened())
    assert home.sweep("--refile")["run"] == 2
    assert home.sweep("--undo", "1")["skipped"] == 1
    assert where(home, FIRST, EDIT, last) == [("", "R"), (FOLDED, "S"), (".All", "")]
    home.run("sweep", "--undo", "3", status=66)


def test_the_undo_hint_works_as_printed(home):
    home.maildir = home.path / "Bob's mail"
    home.place(FIRST, EDIT)
    (home.path / "conf").touch()
    text = home.text("sweep", "--maildir", "./Bob's mail/", "--ledger", "l.db", "-c", "conf",
                     cwd=home.path)
    home.run(*shlex.split(text.split("gitbox-filter ")[1]))
    assert len(home.visible()) == 2


@pytest.mark.parametrize("number", [[], ["1"]])
def test_a_run_is_undone_in_its_own_maildir(home, number):
    home.folder("")
    home.maildir = home.path / "Other"
    home.place(FIRST, EDIT)
    home.sweep("--maildir", home.maildir)
    assert home.sweep("--undo", *number)["moves"] == 1 and len(home.visible()) == 2


@pytest.mark.parametrize("number", [[], ["2"]])
@pytest.mark.parametrize("missing, status", [("", 66), (FOLDED, 0)])
def test_what_undo_could_not_see_can_be_tried_again(home, number, missing, status):
    for id in (1, 2):
        home.place(comment("old", id=id), comment("new", 1, id=id))
        home.sweep()
    away = (home.maildir / missing).rename(home.path / "away")
    report = home.text("sweep", "--undo", status=status)
    assert ("again: gitbox-filter sweep --undo 2" in report) == (status == 0)
    away.rename(home.maildir / missing)
    summary = home.sweep("--undo", *number)
    assert (summary["run"], summary["moves"], len(home.visible())) == (2, 1, 3)


def test_a_change_of_flags_is_no_move(home):
    home.rules('name = "all"; flag = true;')
    home.place(FIRST, opened())
    assert home.text("sweep", "--dry-run") == (
        "Label with \\Flagged (all)\n      2  apache/kite#7              Tune it\n\n"
        "Read 2 messages: 2 notices. Would make 2 changes of flags, 0 to fold.\n")


@pytest.mark.parametrize("name", ["Café", ".Caf&AOk-", "{}/.Caf&AOk-/"])
def test_ways_to_name_a_folder(home, name):
    home.place(FIRST, EDIT, dir=".Caf&AOk-")
    home.place(opened())
    assert home.sweep(name.format(home.maildir))["read"] == 2


@pytest.mark.parametrize("dir", [".INBOX", ".Café", ".R&D", ".a..b"])
def test_folders_that_other_programs_have_named(home, dir):
    home.configure('inboxes = ["*"];')
    home.place(FIRST, dir=dir)
    home.place(opened())
    home.sweep()
    home.deliver(EDIT)
    assert (home.find(FIRST).dir, home.sweep()["read"]) == (FOLDED, 3)


def test_a_name_that_is_taken_is_not_overwritten(home):
    home.place(FIRST, EDIT)
    (home.folder(FOLDED) / f"cur/{home.find(FIRST).path.name}:2,S").write_bytes(LETTER)
    result = home.run("sweep", "--json", status=74)
    assert "in the way" in result.err
    assert [json.loads(result.stdout)[key] for key in ("moves", "folded", "failed", "filed")] == [
        0, 0, 1, {}]
    assert where(home, FIRST, LETTER) == [("", ""), (FOLDED, "S")]


def test_a_bad_file_is_named_and_passed_over(home):
    home.place(FIRST, EDIT, b"", b"\0\xff")
    (home.maildir / "cur/a directory").mkdir()
    assert "a directory" in home.run("sweep", status=74).err
    assert where(home, FIRST) == [(FOLDED, "S")]


@pytest.mark.parametrize("options, answer, folded", [
    ([], b"n\n", False), ([], b"y\n", True), (["--yes"], b"", True)])
def test_on_a_terminal_it_asks(home, options, answer, folded):
    home.place(FIRST, EDIT)
    screen = in_terminal(home, "sweep", *options, typed=answer)
    assert ("Make 1 move? [y/N]" in screen) == (not options) and "Reading    [" in screen
    assert (home.find(FIRST).dir == FOLDED) == folded


def test_deliveries_go_on_during_a_sweep(home):
    home.place(*(comment(f"wording {n % 3}", n, id=n // 3, number=n // 30) for n in range(6000)))
    sweep = home.start("sweep", stdout=subprocess.DEVNULL)
    edits = []
    while sweep.poll() is None:
        edits.append(comment(f"live {len(edits)}", 10**6 + len(edits), id=0, number=0))
        home.deliver(edits[-1])
    assert sweep.returncode == 0 and len(home.paths()) == 6000 + len(edits)
    home.sweep()
    visible = home.visible()
    assert len(visible) == 2000 and edits[-1] in visible
