import fcntl
import json
import random
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.faults import NO_SYNCS, STRIDE, ledger_is_sound
from support.home import SANITIZED
from support.mails import comment, mbox, ordinary

INDEX_IN_USE_BYTE = 128  # of the -shm file, in SQLite's format


def rename_at_random(home, stop):
    """A mail client that reads and flags."""
    rng = random.Random(1)
    while not stop.wait(0.02):
        paths = list(home.maildir.glob(".GitBox.k*/[nc]*/*"))
        for path in rng.sample(paths, min(len(paths), 30)):
            name = path.name.split(":")[0] + ":2," + rng.choice(["", "S", "FS", "RS", "DS"])
            try:
                path.rename(path.parent.parent / "cur" / name)
            except FileNotFoundError:
                pass


def test_readers_and_deliveries_do_not_trip_each_other(home):
    def work(n):
        if n % 2:
            return home.run(["stats", "tags", "threads"][n % 3]).err
        return home.run("deliver", input=comment(f"wording {n}", n), env=NO_SYNCS).err

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(work, range(600))) == {""}
    assert len(home.visible()) == 1


@pytest.mark.parametrize("command", ["stats", "tags", "threads", "history", "explain",
                                     "sweep --dry-run"])
def test_a_reader_that_starts_while_a_delivery_opens_the_ledger(home, command):
    home.deliver(comment("one"), comment("two", 1))
    expected = home.run(*command.split(), input=comment("one")).stdout
    # The first process to open the ledger claims the log's index, empties it, and then rebuilds it.
    with open(f"{home.ledger}-shm", "r+b") as index:
        fcntl.lockf(index, fcntl.LOCK_SH, 1, INDEX_IN_USE_BYTE)
        index.truncate(0)
        result = home.run(*command.split(), input=comment("one"))
    assert (result.stdout, result.err) == (expected, "")


def test_a_reader_that_waits_for_its_pager_holds_up_no_delivery(home):
    home.run("import", input=mbox([comment("x", number=n) for n in range(1, 1000)]), env=NO_SYNCS)
    reader = home.start("threads", "--json", stdout=subprocess.PIPE, bufsize=0)
    first = reader.stdout.read(1)
    for n in range(40):
        assert home.run("deliver", input=comment(f"wording {n}", n + 1), env=NO_SYNCS).err == ""
    assert reader.poll() is None
    assert len(json.loads(first + reader.stdout.read())) == 999 and reader.wait() == 0


def test_sixteen_deliveries_at_once_beside_a_client(home):
    comments = 100 if SANITIZED else 1000 // STRIDE
    edits = [[comment(f"wording {at}", at, id, repo=f"k{id % 5}", number=id % 50)
              for at in range(4)] for id in range(comments)]
    letters = [ordinary(f"letter {n}\n") for n in range(comments)]
    mails = [mail for group, letter in zip(edits, letters) for mail in [*group, letter]]
    stop = threading.Event()
    client = threading.Thread(target=rename_at_random, args=(home, stop))
    client.start()
    try:
        with ThreadPoolExecutor(16) as pool:
            errors = set(pool.map(lambda mail: home.run("deliver", input=mail, env=NO_SYNCS).err,
                                  mails))
    finally:
        stop.set()
        client.join()

    assert errors == {""}
    assert sorted(stored.mail for stored in home.stored()) == sorted(mails)
    assert not list(home.maildir.rglob("tmp/*")) and ledger_is_sound(home)
    expected = sorted(letters + [group[-1] for group in edits])
    assert set(expected) <= set(home.visible())
    home.sweep()  # for the odd copy that the client renamed out from under a search
    assert home.visible() == expected
