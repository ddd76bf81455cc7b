"""`done_folder` in a Maildir."""
import pytest

from support.mails import review

ASKED, AGAIN = review("@me?", 1, id=1), review("@me, and this?", 2, id=2)
DONE, KITE = ".GitBox.Done", ".GitBox.kite"


@pytest.fixture(autouse=True)
def asked(home):
    home.rules(settings='done_folder = "GitBox/Done"; mute_folder = "GitBox/Mute";')
    home.deliver(ASKED)


def waits(home):
    return bool(home.json("status")["your_turn"])


def test_done_moves_the_latest_mail_and_undo_moves_it_back(home):
    home.deliver(AGAIN)
    home.run("done", "kite#7")
    assert (home.find(ASKED).dir, home.find(AGAIN).dir, waits(home)) == (KITE, DONE, False)
    home.run("done", "--undo", "kite#7")
    assert (home.find(AGAIN).dir, waits(home)) == (KITE, True)


def test_a_move_by_hand_ends_the_turn_until_it_is_moved_back_or_more_comes(home):
    for dir in DONE, "", DONE:
        home.find(ASKED).move(home, dir)
        assert waits(home) == (dir != DONE)
    home.deliver(AGAIN)
    assert waits(home)


def test_it_outlasts_the_ledger(home):
    home.run("done", "kite#7")
    home.sweep("--rebuild", "--refile")
    assert (home.find(ASKED).dir, waits(home)) == (DONE, False)


def test_a_sweep_creates_both_folders_but_not_in_a_dry_run(home):
    folders = [home.maildir / name / "cur" for name in (DONE, ".GitBox.Mute")]
    home.sweep("--dry-run")
    assert not any(folder.exists() for folder in folders)
    home.sweep()
    assert all(folder.is_dir() for folder in folders)
