"""What the reader does stands, on whichever computer files next. All have the usual preset."""
import pytest

from support import imap_proxy as p
from support.hosts import with_clock
from support.imap_kinds import FLAGGED, SEEN, second, where, with_preset
from support.mails import comment, opened
from support.watching import Watch, hurried

FOLDED, KITE, MUTE, DONE, MINE, BOTS = (
    f"GitBox/{name}" for name in ("Folded", "kite", "Mute", "Done", "Mine", "Bots"))
OPENING, TALK = opened(), comment("other", 3, id=2, actor="bob")
ASKED, EDIT = comment("@me can you look?", 1, id=1), comment("@me look now?", 2, id=1)
REPORT, NEWER = (comment("Build ok", at, id=at, actor="ci[bot]") for at in (4, 9))
ALL = [OPENING, ASKED, EDIT, TALK, REPORT]


@pytest.fixture
def server(home):
    with with_preset(home) as proxy:
        yield proxy


def sweep(*computers):
    for computer in computers:
        computer.sweep("--refile")


def turns(home):
    return [turn["thread"] for turn in home.json("status")["your_turn"]]


def watch_a_while(home, server):
    idles = len(server.sent("IDLE"))
    with Watch(home, env=hurried(100)) as watch:
        watch.until(lambda: len(server.sent("IDLE")) > idles + 1)


def test_unmuting_works_on_a_computer_that_slept_through_the_mute(home, server):
    laptop = second(home)
    server.fill([OPENING, TALK])
    sweep(home, laptop)
    server.move(OPENING, MUTE)
    sweep(home)
    assert where(server, TALK) == [(FOLDED, SEEN)]
    server.move(OPENING, KITE)
    watch_a_while(laptop, server)
    assert where(server, TALK) == [(KITE,)]


def test_muting_works_on_a_computer_that_has_never_seen_the_thread(home, server):
    server.fill([OPENING, TALK])
    sweep(home)
    server.move(OPENING, MUTE)
    watch_a_while(second(home), server)
    assert where(server, TALK) == [(FOLDED, SEEN)]


def test_what_the_reader_has_folded_stays_folded_on_a_new_computer(home, server):
    server.fill([OPENING, TALK])
    sweep(home)
    server.move(TALK, FOLDED)
    sweep(second(home))
    assert where(server, TALK) == [(FOLDED,)]


def test_a_killed_copy_and_a_phone_that_bins_one_mail_double_no_other(home, server):
    server.drop, mails = ["MOVE"], [comment(f"c{n}", n, id=n + 1) for n in range(5)]
    sweep(home)
    server.fill(mails)
    server.after("UID COPY", p.call(lambda: first.kill()), p.cut)
    first = home.start("sweep", "--refile", "--yes")
    first.wait(60)
    server.move(mails[0], "Trash", "INBOX")
    laptop = second(home)
    for later in "+0", "+5m":
        laptop.run("sweep", "--refile", env=with_clock(later))
    sweep(home)
    assert where(server, *mails[1:]) == [(KITE,)] * 4


def test_done_waits_while_another_computer_copies(home, server):
    server.drop, laptop, said = ["MOVE"], second(home), []
    sweep(home, laptop)
    server.fill([OPENING, ASKED])
    server.after("UID COPY", p.call(lambda: said.append(laptop.run("done", "7", status=75).err)))
    sweep(home)
    laptop.run("done", "7")
    assert "try again" in said[0]
    assert [place[0] for place in where(server, OPENING, ASKED)] == [MINE, DONE]


def test_a_question_that_was_held_up_until_after_done_is_a_turn(home, server):
    server.fill([OPENING, ASKED, REPORT])
    sweep(home)
    home.run("done", "7")
    server.append(comment("@me and this?", 3, id=9, actor="bob"))
    assert turns(home) == ["apache/kite#7"]
    assert home.run("done", "7").err == ""
    assert turns(home) == turns(second(home)) == []


def test_done_after_binning_the_mention_reaches_the_other_computer(home, server):
    server.fill([OPENING, ASKED])
    sweep(home)
    server.move(ASKED, "Trash")
    home.run("done", "7")
    assert turns(home) == turns(second(home)) == []


def test_done_says_so_if_it_cannot_reach_the_other_computers(home, server):
    server.fill([OPENING, ASKED])
    sweep(home)
    server.before(0, p.cut, times=None)
    assert "only this computer knows" in home.run("done", "7").err


@pytest.mark.parametrize("how", ["--undo", "--restore"])
@pytest.mark.parametrize("has_slept", [False, True])
def test_what_is_undone_stays_undone_under_anothers_watch(home, server, how, has_slept):
    laptop = second(home)
    sweep(*[laptop] * has_slept)
    server.fill(ALL)
    sweep(home)
    home.sweep(how)
    watch_a_while(laptop, server)
    assert where(server, *ALL) == [("INBOX",)] * 5


@pytest.mark.parametrize("has_learned", [False, True])
def test_a_rescued_report_stays_shown(home, server, has_learned):
    laptop = second(home)
    server.fill([OPENING, REPORT])
    sweep(home, laptop)
    server.append(NEWER)
    sweep(home, *[laptop] * has_learned)
    server.move(REPORT, BOTS)
    sweep(home, laptop, laptop)
    assert where(server, REPORT) == [(BOTS, SEEN)]


def test_mail_that_is_rescued_from_a_mute_and_marked_unread_stays(home, server):
    server.fill([OPENING, TALK])
    sweep(home)
    server.move(OPENING, MUTE)
    sweep(home)
    server.move(TALK, "INBOX")
    server.flag(TALK, SEEN, remove=True)
    sweep(home, second(home))
    assert where(server, TALK) == [("INBOX",)]


@pytest.mark.parametrize("has_learned", [False, True])
def test_mail_that_is_moved_back_to_the_inbox_and_unflagged_stays_so(home, server, has_learned):
    laptop = second(home)
    server.fill([OPENING, ASKED])
    if has_learned:
        laptop.run("status")
    sweep(home)
    server.move(ASKED, "INBOX")
    server.flag(ASKED, FLAGGED, remove=True)
    sweep(laptop, laptop)
    assert where(server, ASKED) == [("INBOX", "mine")]


def test_old_mail_that_is_uploaded_is_filed_by_a_full_sweep(home, server):
    laptop = second(home)
    server.append(OPENING)
    sweep(home, laptop, home)
    with server.client() as imap:
        imap.append("INBOX", SEEN, 1_000_000_000, TALK)
    sweep(laptop)
    assert where(server, TALK) == [(KITE, SEEN)]


def test_earlier_mail_gets_its_tag_whoever_files(home, server):
    server.append(OPENING)
    sweep(home)
    server.append(ASKED)
    sweep(second(home))
    assert where(server, OPENING) == [(MINE, "mine")]


@pytest.mark.parametrize("has_swept", [False, True])
def test_restoring_from_another_computer_leaves_only_flags(home, server, has_swept):
    laptop = second(home)
    server.fill(ALL)
    sweep(home, *[laptop] * has_swept)
    laptop.sweep("--restore")
    assert where(server, *ALL) == [
        ("INBOX",), ("INBOX",), ("INBOX", FLAGGED), ("INBOX",), ("INBOX", SEEN)]


@pytest.mark.parametrize("first", [0, 1])
def test_mail_that_two_computers_have_moved_is_restored_by_either(home, server, first):
    computers = [home, second(home)]
    for computer, mail in zip(computers, [OPENING, comment("mine", 1, actor="me")]):
        server.append(mail)
        sweep(computer)
    computers[first].sweep("--restore")
    assert where(server, OPENING) == [("INBOX",)]


def test_a_new_computer_needs_no_ledger_to_know_a_number(home, server):
    server.fill([OPENING, TALK])
    laptop = second(home)
    assert "ledger =" in laptop.config.read_text()
    assert laptop.run("show", "7").err == ""
    server.append(opened(number=8))
    assert "apache/kite#8 is now followed" in laptop.text("follow", "8")
