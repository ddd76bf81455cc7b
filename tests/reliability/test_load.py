import random
import threading
from concurrent.futures import ThreadPoolExecutor

from support.faults import NO_SYNCS, ledger_is_sound
from support.home import SANITIZED
from support.mails import comment, ordinary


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


def test_sixteen_deliveries_at_once_beside_a_client(home):
    comments = 100 if SANITIZED else 1000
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
