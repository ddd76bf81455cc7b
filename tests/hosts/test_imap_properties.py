"""The random histories of tests/reliability, on a server."""
import random
from collections import Counter

import pytest

from reliability.test_properties import SEEDS, history
from support.faults import NO_SYNCS
from support.imap_kinds import hosting, second, state

KINDS = ["dovecot", "no-move", "yahoo", "microsoft", "no-uidplus"]


@pytest.mark.parametrize("seed", SEEDS[:len(SEEDS) // 5])
def test_all_mail_is_kept_and_the_latest_text_is_visible(home, seed):
    rng = random.Random(seed)
    histories = [history(rng, id, other_senders=seed % 2) for id in range(1, 7)]
    sent = [one for mails, _ in histories for one in mails]
    rng.shuffle(sent)
    mails = [one.mail for one in sent]
    with hosting(home, KINDS[seed % len(KINDS)],
                 settings='sources = ["gitbox", "github", "jira"];') as server:
        def check():
            found = list(state(server).elements())
            assert Counter(mail for mail, _, _ in found) == Counter(mails)
            shown = {mail for mail, folder, _ in found if folder == "INBOX"}
            visible = {word for one in sent if one.mail in shown for word in one.words}
            assert {latest for _, latest in histories} <= visible
            assert {extra for one in sent for extra in one.words[1:]} <= visible

        laptop = second(home)
        for computer, part in (home, mails[::3]), (laptop, mails[1::3]), (home, mails[2::3]):
            server.fill(part)
            computer.run("sweep", "--new", env=NO_SYNCS)
        check()
        laptop.run("sweep", env=NO_SYNCS)
        check()
        for options in ([], ["--rebuild"]):
            home.run("sweep", *options, env=NO_SYNCS)
            check()
        assert home.sweep()["moves"] == 0


@pytest.mark.parametrize("seed", SEEDS[:len(SEEDS) // 3])
def test_computers_that_take_turns_come_to_the_result_of_one(home, seed):
    rng = random.Random(seed)
    # The order of arrival has a say in which of two senders' mails is shown, so there is one.
    histories = [history(rng, id, other_senders=False)[0] for id in range(1, 7)]
    mails = list(dict.fromkeys(one.mail for sent in histories for one in sent))
    rng.shuffle(mails)
    settings = 'folder = "GitBox/{repo}";'

    def result(names):
        with hosting(home, KINDS[seed % 2], settings=settings) as server:
            computers = [second(home, name) for name in names]
            for start in range(0, len(mails), 4):
                server.fill(mails[start:start + 4])
                for computer in computers:
                    if rng.random() < 0.3:
                        computer.run("status", env=NO_SYNCS)
                rng.choice(computers).run("sweep", "--new", "--refile", env=NO_SYNCS)
            # Only a full sweep folds a repeat that has come before its comment.
            moves = [computer.sweep("--refile")["moves"] for computer in computers * 2]
            assert not any(moves[1:])
            return state(server)

    assert result(["desk", "laptop"]) == result(["alone"])
