"""One computer leaves off, perhaps half way, and the next goes on as the first would have."""
import pytest

from support import imap_proxy as p
from support.imap_kinds import FLAGGED, SEEN, second, where, with_preset
from support.mails import T0, comment, opened, review

FOLDED, KITE, MUTE, DONE, MINE = (
    f"GitBox/{name}" for name in ("Folded", "kite", "Mute", "Done", "Mine"))
OPENING, OTHER = opened(), opened(number=8, at=5)
TALK, EDIT = comment("other", 3, id=2, actor="bob"), comment("mended", 4, id=2, actor="bob")
BURST = [comment(f"@me point {n}", 10, id=n + 1, actor="bob") for n in range(3)]


@pytest.fixture
def server(home):
    with with_preset(home) as proxy:
        yield proxy


@pytest.fixture(params=["the same computer", "another"])
def laptop(request, home, server):
    laptop = second(home) if request.param == "another" else home
    sweep(laptop, home)
    return laptop


def arrive(server, *mails, at, folder="INBOX"):
    """A minute apart, from T0 + at."""
    with server.client() as imap:
        imap.create(folder)
        for n, mail in enumerate(mails):
            assert imap.append(folder, None, T0 + at + 60 * n, mail)[0] == "OK"


def sweep(*computers):
    for computer in computers:
        computer.sweep("--refile")


def file_new(computer):
    """One round of watch."""
    computer.sweep("--refile", "--new")


def fail_to_file(home, server, command="UID MOVE"):
    fault = server.before(command, p.refuse("[UNAVAILABLE] Try later"), times=None)
    home.run("sweep", "--refile", "--new", status=75)
    server.faults.remove(fault)


def turns(home):
    return [turn["thread"] for turn in home.json("status")["your_turn"]]


def test_muting_one_thread_unfolds_no_other(home, server, laptop):
    arrive(server, OPENING, TALK, OTHER, at=100)
    file_new(home)
    server.flag(TALK, SEEN)
    server.move(TALK, FOLDED)
    file_new(home)
    server.move(OTHER, MUTE)
    file_new(laptop)
    assert where(server, TALK) == [(FOLDED, SEEN)]


@pytest.mark.parametrize("how", [["--refile", "INBOX"], ["--undo"]], ids=str)
def test_a_mute_outlasts_a_sweep_that_does_not_apply_it(home, server, laptop, how):
    arrive(server, OPENING, TALK, at=100)
    file_new(home)
    arrive(server, OTHER, at=1000)
    file_new(home)
    server.move(OPENING, MUTE)
    home.sweep(*how)
    file_new(laptop)
    sweep(laptop)
    assert where(server, TALK) == [(FOLDED, SEEN)]


def test_a_mute_outlasts_a_refusal(home, server, laptop):
    arrive(server, OPENING, TALK, OTHER, at=100)
    file_new(home)
    server.move(OPENING, MUTE)
    fail_to_file(home, server)
    file_new(laptop)
    sweep(laptop)
    assert where(server, TALK)[0][0] == FOLDED


def test_muting_again(home, server, laptop):
    arrive(server, OPENING, TALK, at=100)
    file_new(home)
    for computer, folder, place in ((home, MUTE, (FOLDED, SEEN)), (laptop, KITE, (KITE,)),
                                    (home, MUTE, (FOLDED, SEEN))):
        server.move(OPENING, folder)
        file_new(computer)
        assert where(server, TALK) == [place]


@pytest.mark.parametrize("refused", ["UID MOVE", "UID MOVE.*Folded"])
def test_what_could_not_be_moved_is_filed_by_the_next(home, server, laptop, refused):
    arrive(server, OPENING, TALK, EDIT, OTHER, at=100)
    fail_to_file(home, server, refused)
    file_new(laptop)
    sweep(laptop)
    assert where(server, OPENING, TALK, EDIT, OTHER) == [
        (KITE,), (FOLDED, SEEN), (KITE, "revised"), (KITE,)]


def test_old_mail_from_the_junk_is_filed(home, server, laptop):
    arrive(server, BURST[0], at=100, folder="Junk")
    arrive(server, OTHER, at=1000)
    file_new(home)
    server.move(BURST[0], "INBOX")
    file_new(laptop)
    assert where(server, BURST[0]) == [(MINE, FLAGGED, "mine")]


def test_what_a_plain_sweep_and_watch_have_left_is_refiled(home, server):
    arrive(server, OPENING, TALK, at=100)
    home.sweep()
    file_new(home)
    sweep(second(home))
    assert where(server, OPENING, TALK) == [(KITE,)] * 2


@pytest.mark.parametrize("which", [0, 2])
def test_done_by_phone_covers_all_the_mail_of_one_second(home, server, which):
    arrive(server, OPENING, at=50)
    for mail in BURST:
        arrive(server, mail, at=100)
    sweep(home)
    server.move(BURST[which], DONE)
    file_new(home)
    assert turns(home) == turns(second(home)) == []


def test_done_covers_a_review_of_several_comments(home, server, laptop):
    arrive(server, opened(actor="me"), at=50)
    for n in range(3):
        arrive(server, review(f"fix {n}", 10, id=n + 1), at=100)
    file_new(home)
    assert turns(home) == ["apache/kite#7"]
    home.run("done", "7")
    assert turns(home) == turns(laptop) == []


def test_done_covers_questions_that_came_out_of_order(home, server, laptop):
    for n, mail in enumerate([comment("@me b?", 20, id=2), comment("@me a?", 10, id=1)]):
        arrive(server, mail, at=100 + n)
        file_new(home)
    assert laptop.run("done", "7").err == ""
    assert turns(home) == turns(laptop) == []


def test_done_says_that_it_covers_mail_that_has_just_come(home, server):
    arrive(server, OPENING, BURST[0], at=100)
    file_new(home)
    arrive(server, comment("@me and this?", 30, id=9), at=1000)
    assert "covers 1 new mail that you may not have seen" in home.text("done", "7")
