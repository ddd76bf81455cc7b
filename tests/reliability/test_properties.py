"""Random histories. GITBOX_SEEDS says how many; a failure names its seed."""
import os
import random
from collections import Counter
from dataclasses import dataclass

import pytest

from support import forges
from support.faults import NO_SYNCS
from support.home import FOLDED
from support.mails import comment, date, github_comment, jira, mbox, removal, review

SEEDS = range(int(os.environ.get("GITBOX_SEEDS", 10)))


@dataclass
class Sent:
    mail: bytes
    comment: int
    words: list  # the comment's text, then any extras; each is one word found nowhere else


def history(rng, id, other_senders):
    """One comment's mails in the order of the events, and its final text."""
    sent, texts, at = [], [], 0
    is_review = rng.random() < 0.5
    for step in range(rng.randint(1, 6)):
        at += rng.choice([0, 1, 1, 60])
        text = rng.choice(texts) if texts and rng.random() < 0.4 else f"<{id}.{step}>"
        texts.append(text)
        extras = [f"<{id}.{step}.{n}>" for n in range(rng.choice([0, 0, 1, 2]) * is_review)]
        when = {"at": at} if rng.random() < 0.8 else {
            "at": None, "headers": f"Received: by x; {date(at)}\n"}
        mail = review([text, *extras], id=id, **when) if is_review else comment(text, id=id, **when)
        sent += [Sent(mail, id, [text, *extras])] * rng.choice([1, 1, 1, 2])
        if other_senders and rng.random() < 0.7:
            sent.append(Sent(jira(mail, at + 2), id, [text, *extras]))
        if other_senders and step == 0 and not is_review:
            sent.append(Sent(github_comment(text, at, id), id, [text]))
        if rng.random() < 0.15:
            build = rng.choice([comment, removal])
            sent.append(Sent(build("", at + 5, id=id, actor="bob" if is_review else "alice"), id,
                             []))
    return sent, texts[-1]


def arrive(home, way, mails):
    if way == "deliver":
        for mail in mails:
            assert home.run("deliver", input=mail, env=NO_SYNCS).err == ""
    elif way == "import":
        home.run("import", input=mbox(mails), env=NO_SYNCS)
    else:
        for part in (mails[::2], mails[1::2]):
            home.place(*part)
            home.run("sweep", "--new", env=NO_SYNCS)


@pytest.mark.parametrize("way", ["deliver", "import", "sweep"])
@pytest.mark.parametrize("other_senders", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_all_mail_is_kept_and_the_latest_text_is_visible(home, seed, other_senders, way):
    rng = random.Random(seed)
    home.configure('sources = ["gitbox", "github", "jira"];')
    histories = [history(rng, id, other_senders) for id in range(1, 7)]
    sent = [one for mails, _ in histories for one in mails]
    if rng.random() < 0.8:
        rng.shuffle(sent)
    mails = [one.mail for one in sent]
    arrive(home, way, mails)

    kept = Counter(stored.mail for stored in home.stored())
    assert kept == Counter(set(mails) if way == "import" else mails)
    for after in ([], ["sweep"], ["sweep", "--rebuild"]):
        if after:
            home.run(*after, env=NO_SYNCS)
        shown = {stored.mail for stored in home.stored() if stored.dir != FOLDED}
        visible = {word for one in sent if one.mail in shown for word in one.words}
        assert {latest for _, latest in histories} <= visible
        assert {extra for one in sent for extra in one.words[1:]} <= visible
    assert home.sweep()["moves"] == 0


@pytest.mark.parametrize("way", ["deliver", "import", "sweep"])
@pytest.mark.parametrize("seed", SEEDS[:5])
def test_with_distinct_dates_one_copy_is_visible(home, seed, way):
    rng = random.Random(seed)
    mails = [comment(rng.choice("abc"), at) for at in range(12)]
    latest = home.notice(mails[-1])["text"]
    arrive(home, way, rng.sample(mails, len(mails)))
    assert [home.notice(mail)["text"] for mail in home.visible()] == [latest]


def forge_history(rng):
    """All mails, and those that must be visible in the end."""
    sent, at, last_patch_set = [], 0, forges.gerrit_opened()
    for id in range(2, 16):
        at += rng.choice([0, 1, 60])
        text, inline = rng.choice(["Same.", f"<{id}>"]), [("a.c", "Same.")] * rng.randint(0, 2)
        sent.append(rng.choice([
            forges.gerrit_comment(text, at, rng.choice(["", "Code-Review+2"]), inline),
            forges.gitea_review(text, inline, at, id), forges.gitea_comment(text, at, id),
            forges.gitlab_comment(text, at, id, rng.choice([None, "a.c"]), sign=rng.choice("!#"))]))
    needed = list(sent)
    for patch_set in range(2, rng.randint(3, 7)):
        sent.append(last_patch_set)
        at += rng.choice([0, 1, 60])
        words = rng.choice(["", "", "\nI fixed it."])
        last_patch_set = forges.gerrit_pushed(patch_set, at, forges.commit() + words,
                                              actor=rng.choice(["Zoë Reed", "Bob Stone"]))
        needed += [last_patch_set] * bool(words)
    return sent + [last_patch_set], needed + [last_patch_set]


@pytest.mark.parametrize("way", ["deliver", "import", "sweep"])
@pytest.mark.parametrize("seed", SEEDS[:10])
def test_on_other_forges_each_comment_and_the_last_patch_set_show_once(home, seed, way):
    rng = random.Random(seed)
    home.configure(forges.SETTINGS)
    sent, needed = forge_history(rng)
    mails = sent + rng.sample(sent, 4)
    arrive(home, way, rng.sample(mails, len(mails)))
    assert len(home.paths()) == len(sent if way == "import" else mails)
    for after in (["sweep"], ["sweep", "--rebuild"]):
        home.run(*after, env=NO_SYNCS)
        shown = Counter(home.visible())
        assert all(shown[mail] == 1 for mail in needed)
