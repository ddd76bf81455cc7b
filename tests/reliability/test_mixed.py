"""Random histories in which all ways in, the reader and changes of mind are mixed. What each
command has done is checked against a model that knows nothing of the ledger. GITBOX_SEEDS says how
many."""
import os
import random

import pytest

from support.history import History, Maildir

SEEDS = range(int(os.environ.get("GITBOX_SEEDS", 10)))


@pytest.mark.parametrize("seed", SEEDS)
def test_anything_can_happen(home, seed):
    history = History(Maildir(home), random.Random(seed))
    history.play(60, History.ARRIVALS + History.READER + History.CHANGES_OF_MIND + ["restore"])
    history.check_the_end()


@pytest.mark.parametrize("seed", SEEDS)
def test_changes_of_mind_leave_nothing_hidden(home, seed):
    history = History(Maildir(home), random.Random(seed))
    history.play(50, History.ARRIVALS + History.CHANGES_OF_MIND + ["flag", "unflag"])
    history.check_the_end()


@pytest.mark.parametrize("seed", SEEDS)
def test_all_ways_in_come_to_one_copy_of_the_latest_text(home, seed):
    history = History(Maildir(home), random.Random(seed))
    history.play(40, History.ARRIVALS)
    history.check_the_end(exactly_one=True)


@pytest.mark.parametrize("seed", SEEDS)
def test_with_a_forger_folders_of_ones_own_and_deliveries_without_the_ledger(home, seed):
    history = History(Maildir(home), random.Random(seed))
    history.play(60, History.ARRIVALS + History.OUTSIDERS * 2 + History.READER
                 + ["change_rules", "mute", "undo"])
    history.check_the_end()
    assert all("false" not in home.run("show", f"kite#{n}", status=None).stdout.decode()
               for n in (1, 2))
