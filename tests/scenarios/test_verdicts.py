"""Each row of the verdict table, and what stays visible."""
import subprocess

import pytest

from support.home import FOLDED
from support.mails import comment, date, ended, opened, removal, review

# Each mail's verdict; a * marks those that are visible at the end.
STORIES = {
    "an edit": ([comment("a"), comment("b", 1)], "new revised*"),
    "a revert": ([comment("a"), comment("b", 1), comment("a", 2)], "new revised revised*"),
    "a removal": ([comment("a"), removal("a", 1)], "new* removed"),
    "no id": ([opened(message_id="r@x"), ended("closed", 1), opened(at=2, message_id="r@x")],
              "new* new* new*"),
    "an edit of an unknown comment": ([comment("a", verb="edited a comment on")], "new*"),
    "the same text": ([comment("a"), comment("a", 1), comment("a", -1)],
                      "new* duplicate duplicate"),
    "no text": ([comment("a"), comment("", 5), comment("b", 1)], "new duplicate revised*"),
    "text after none": ([comment("", 5), comment("a")], "new revised*"),
    "an older text": ([comment("b", 1), comment("a")], "new* stale"),
    "a repeat moves the date up": ([comment("a"), comment("a", 2), comment("b", 1)],
                                   "new* duplicate stale"),
    "one date": ([comment("a"), comment("b")], "new* revised*"),
    "one date after a repeat": ([comment("a"), comment("a", 1), comment("b", 1)],
                                "new* duplicate revised*"),
    "one date, then a later": ([comment("a"), comment("b"), comment("c", 1)],
                               "new revised revised*"),
    "another actor": ([comment("a"), comment("b", 1, actor="mallory")], "new* new*"),
    "the actor's case": ([comment("a"), comment("b", 1, actor="Alice")], "new revised*"),
    "another thread": ([comment("a"), comment("a", 1, number=8)], "new* new*"),
    "another kind of id": ([comment("a"), review("a", 1, 100, "alice")], "new* new*"),
    "similar comments": ([review("a"), review("a", 1, id=201)], "new* new*"),
    "a graduation": ([comment("a", repo="incubator-kite"), comment("b", 1)], "new revised*"),
    "a new title": ([comment("a"), comment("b", 1, subject="Other")], "new revised*"),
    "an edit of a collated review": ([review(["a", "b"]), review("c", 1), review("d", 2)],
                                     "new* revised revised*"),
    "a collated review again": ([review(["a", "b"]), review(["a", "b"], 1), review("a", 2)],
                                "new* duplicate duplicate"),
    "new extras": ([review("a"), review(["a", "b"], 1), review(["a", "c"], 2)],
                   "new revised* revised*"),
    "older, with extras": ([review("c", 1), review(["a", "b"]), review("d", 2)],
                           "new new* revised*"),
    "no text, with extras": ([review("a"), review(["", "b"], 1)], "new* new*"),
    "a far-future date": ([comment("a", 10**9, headers=f"Received: by x; {date(0)}\n"),
                           comment("b", 1)], "new revised*"),
    "an incoming Supersedes": ([comment("a", message_id="a@x"),
                                comment("b", 1, id=101, headers="Supersedes: <a@x>\n")],
                               "new* new*"),
    "neither id nor date": ([comment(text, None, message_id="",
                                     headers=f"Received: by x; {date(at)}\n")
                             for at, text in enumerate("aba")], "new revised revised*"),
}


@pytest.mark.parametrize("story", STORIES)
def test_deliver(home, story):
    mails, expected = STORIES[story]
    home.deliver(*mails)
    stored = [next(s for s in home.stored() if s.data.endswith(mail)) for mail in mails]
    assert " ".join(s.headers["Verdict"] + "*" * (s.dir != FOLDED) for s in stored) == expected
    assert all(s.flags == ("S" if s.dir == FOLDED else "") for s in stored)


@pytest.mark.parametrize("story", STORIES)
def test_filter_gives_the_same_verdicts_on_each_try(home, story):
    mails, expected = STORIES[story]
    for _ in range(2):
        assert [home.filter(mail)["Verdict"] for mail in mails] == expected.replace("*", "").split()


def test_a_message_that_was_delivered_is_a_duplicate(home):
    mail = comment("a")
    home.deliver(mail, mail, b"Received: by another\n" + mail)
    stored = home.stored()
    assert sorted((s.dir, s.headers["Verdict"]) for s in stored) == [
        (FOLDED, "duplicate"), (FOLDED, "duplicate"), (".GitBox.kite", "new")]
    assert len({s.headers["Copy"] for s in stored}) == 3


def test_deliver_after_filter_is_no_repeat(home):
    home.deliver(home.run("filter", input=comment("a")).stdout)
    (stored,) = home.stored()
    assert (stored.dir, stored.data.count(b"X-GitBox-Verdict: new")) == (".GitBox.kite", 1)


def test_the_headers(home):
    home.rules('folder = "GitBox/{repo}"; tags = ["mine", "{event}"]; flag = true; seen = true;')
    home.filter(comment("a", message_id="a@x"))
    mail = comment("b", 1)
    output = home.run("filter", input=mail).stdout
    copy = output.split(b"Copy: ")[1][:16].decode()
    assert output.decode() == (
        "X-GitBox-Verdict: revised\nX-GitBox-Thread: apache/kite#7\nX-GitBox-Type: pr\n"
        "X-GitBox-Event: comment\nX-GitBox-Actor: alice\nX-GitBox-Comment: issuecomment-100\n"
        f"X-GitBox-Revision: 2\nX-GitBox-Copy: {int(copy, 16):016x}\nX-GitBox-Source: gitbox\n"
        "X-GitBox-Folder: GitBox.kite\nX-GitBox-Flags: \\Seen \\Flagged\n"
        "X-GitBox-Tags: mine comment\nX-Label: mine comment\nSupersedes: <a@x>\n" + mail.decode())


def test_filter_names_no_folder_of_its_own_accord(home):
    assert "Folder" not in home.filter(comment("a"))


@pytest.mark.parametrize("round", range(5))
def test_eight_edits_at_once(home, round):
    mails = [comment(f"wording {n}", n) for n in range(8)]
    processes = [home.start("deliver", stdin=subprocess.PIPE, stderr=subprocess.PIPE)
                 for _ in mails]
    for process, mail in zip(processes, mails):
        process.stdin.write(mail)
    for process in processes:
        process.stdin.close()
    assert [(process.wait(), process.stderr.read()) for process in processes] == [(0, b"")] * 8
    assert (home.visible(), len(home.paths())) == ([mails[-1]], 8)
