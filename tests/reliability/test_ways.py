"""Every way in comes to the same folders and flags, and `explain` foretells them. GITBOX_SEEDS says
how many random conversations."""
import os
import random

import pytest

from support.faults import NO_SYNCS
from support.home import FOLDED, Home, added_headers
from support.mails import comment, ended, mbox, opened, removal, review

SEEDS = range(int(os.environ.get("GITBOX_SEEDS", 10)))
RULES = ['when = { bot = true; }; keep = "latest";',
         'when = { text = "noise"; }; fold = true;',
         'when = { mentions = "@me"; }; flag = true;',
         'when = { actor = "me"; }; seen = true;',
         'when = { number = 2; }; folder = "Two";',
         'when = { involved = true; }; folder = "Mine";']
LETTERS = {"\\Flagged": "F", "\\Seen": "S"}


def conversation(rng):
    mails, texts = [opened(actor=rng.choice(["me", "ann"]), number=n) for n in (1, 2)], {}
    for at in range(1, 25):
        id = rng.choice(list(texts)) if texts and rng.random() < 0.4 else at
        actor = ["me", "ann", "ci[bot]", "github-actions[bot]"][id % 4]
        # An edit that a rule folds retires nothing, so the order of arrival would show.
        kind = rng.choice(["Lint", "Tests", "@me"]) if id % 4 < 2 else ["Lint", "Tests"][id % 3 % 2]
        fresh = f"{kind} {at}" + " noise" * (id % 7 == 0)
        texts[id] = texts[id] if id in texts and rng.random() < 0.5 else fresh
        build = review if id % 5 == 0 else removal if id < at and rng.random() < 0.1 else comment
        mails.append(build(texts[id], at, id=id, actor=actor, number=1 + id % 3 % 2))
    return mails + [ended(at=30, number=1)]


def deliver(home, mails):
    for mail in mails:
        before = {stored.headers["Copy"]: stored.dir for stored in home.stored()}
        told = home.json("explain", input=mail)["outcome"]
        home.run("deliver", input=mail, env=NO_SYNCS)
        assert home.find(mail).dir == "." + told["folder"].replace("/", ".")
        assert home.find(mail).flags == "".join(sorted(LETTERS[flag] for flag in told["flags"]))
        assert set(home.find(mail).headers.get("Flags", "").split()) <= set(told["flags"])
        retired = {stored.headers["Copy"] for stored in home.stored() if stored.dir == FOLDED
                   and before.get(stored.headers["Copy"], FOLDED) != FOLDED}
        assert retired == {copy["copy"] for copy in told["retires"]}


def filter_and_sweep(home, mails):
    for mail in mails:
        output = home.run("filter", input=mail, env=NO_SYNCS).stdout
        headers = added_headers(output)
        flags = "".join(sorted(LETTERS[flag] for flag in headers.get("Flags", "").split()))
        home.place(output, dir="." + headers["Folder"], flags=flags or None)
        home.run("sweep", "--new", env=NO_SYNCS)
    home.run("sweep", "--refile", env=NO_SYNCS)


def sweep_each(home, mails):
    for mail in mails:
        home.place(mail)
        home.run("sweep", "--new", "--refile", env=NO_SYNCS)


def sweep_all(home, mails):
    home.place(*mails)
    home.run("status", env=NO_SYNCS)
    home.run("sweep", "--refile", env=NO_SYNCS)


def import_all(home, mails):
    home.run("import", input=mbox(mails), env=NO_SYNCS)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_way_in_gives_the_same(home, seed):
    rng = random.Random(seed)
    mails, rules = conversation(rng), [rule for rule in RULES if rng.random() < 0.8]
    results = {}
    for way in (deliver, import_all, filter_and_sweep, sweep_each, sweep_all):
        own = Home(home.path / way.__name__)
        own.rules(*rules, settings='folder = "GitBox/{repo}"; refile = true;')
        way(own, mails)
        stored = {each.mail: each for each in own.stored()}
        # What is folded keeps the flags that it had while it was shown, if it ever was.
        results[way.__name__] = [(each.dir, each.flags if each.dir != FOLDED else "S" in each.flags)
                                 for each in map(stored.get, mails)]
        assert own.sweep("--refile")["moves"] == 0, way.__name__
    for way, result in results.items():
        assert result == results["deliver"], way
