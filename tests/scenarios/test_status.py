"""status, show, done and digest."""
import email
import email.policy
import re
import shutil
import time
from html.parser import HTMLParser

import pytest

from support.mails import (T0, comment, ended, github, github_comment, jira, link, mbox, mirror,
                           opened, removal, review)
from support.terminal import in_terminal

NOW, DAY = int(time.time()) - T0, 24 * 3600
HOURS_AGO = [NOW - 3600 * n - 60 for n in range(24)]
SOURCES = 'sources = ["gitbox", "github", "jira"];'
HOSTILE = '<img src="http://x.example/a"> & \x1b[2J\x1b]0;x\x07 =_digest "é'


@pytest.fixture(autouse=True)
def me(home):
    home.configure('me = ["me"];' + SOURCES)


def lists(home, *options):
    return {name: [int(entry["thread"].split("#")[1]) for entry in entries]
            for name, entries in home.json("status", *options).items() if entries}


def turns(home):
    return [(entry["reason"], entry["by"]) for entry in home.json("status")["your_turn"]]


def a_bit_of_everything():
    old, at = NOW - 30 * DAY, HOURS_AGO
    return [opened(at=old, number=1), comment("> quoted\n\nso\nWhat now, @Me?", at[3], 1, number=1),
            opened(at=at[9], actor="me", number=2),
            opened(at=at[8], number=3), comment("ok", at[7], 3, "ci[bot]", number=3),
            opened(at=at[6], number=4), comment("Nice.", at[5], 4, "bob", number=4),
            opened(at=old, number=5), ended(at=at[4], number=5),
            comment("Thanks @me", at[2], 5, number=5),
            opened(at=old, number=6), comment("Ping", at[1], 6, number=6),
            opened(at=old, actor="me", number=7), comment("Why?", old + 1, 7, number=7),
            opened(at=old, actor="me", number=8)]


def test_each_thread_is_on_the_first_list_that_fits(home):
    home.deliver(*a_bit_of_everything())
    assert lists(home) == {"your_turn": [1, 7], "waiting": [2], "new": [4, 3], "finished": [5],
                           "other": [6]}
    assert lists(home, "--since", "1h") == {"your_turn": [1, 7]}
    assert lists(home, "--since", "2020-01-01")["waiting"] == [2, 8]
    assert lists(home, "--repo", "other") == {}
    status = home.json("status")
    date = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(T0 + HOURS_AGO[3]))
    assert status["your_turn"][0] == {
        "thread": "apache/kite#1", "title": "Tune it", "state": "open", "author": "alice",
        "url": "https://github.com/apache/kite/pull/1", "unread": 2, "last_post": date,
        "muted": False, "unanswered": False, "mentioned": False,
        "approved_by": [], "blocked_by": [], "checks": None, "draft": False, "ready": False,
        "opened": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(T0 + NOW - 30 * DAY)),
        "finished": None, "team": None,
        "reason": "mention", "by": "alice", "since": date, "said": "What now, @Me?"}
    assert [entry["unanswered"] for entry in status["new"]] == [False, True]
    assert status["finished"][0]["mentioned"]


def test_the_screen(home):
    home.deliver(*a_bit_of_everything())
    assert re.sub(r"\d{4}-\d\d-\d\d", "DATE", re.sub(" +", " ", home.text("status"))) == """\
Your turn (2)
 kite#1 Tune it 3h 2 unread
 mention from alice: What now, @Me?
 1 is older than DATE

Waiting for others (1)
 kite#2 Tune it 9h 1 unread

New (2)
 kite#4 Tune it 6h 2 unread
 kite#3 Tune it unanswered 8h 2 unread

Finished (1)
 kite#5 Tune it merged, mentions you 4h 3 unread

1 other thread had mail since DATE. --all lists everything.
"""
    assert all(f"kite#{n} " in home.text("status", "--all") for n in range(1, 8))


def test_an_old_mention_does_not_hide_a_fresh_reply(home):
    old = NOW - 30 * DAY
    home.deliver(opened(at=old, actor="me"), comment("@me?", old + 1, 1),
                 comment("Ping.", HOURS_AGO[1], 2))
    assert "mention from alice: @me?" in home.text("status")


@pytest.mark.parametrize("turn_count", [3, 10])
def test_a_busy_list_fits_one_screen_with_every_turn(home, turn_count):
    title = "Re: [PR] " + "長い題名 " * 30 + "[kite]"
    mails = [opened("@me " + "word " * 99 if n < turn_count else "", HOURS_AGO[1], number=n + 1,
                    actor="me" if n % 20 == 19 else "a" * 39, subject=title) for n in range(99)]
    home.run("import", input=mbox(mails + [ended(at=HOURS_AGO[1], number=n) for n in (200, 201)]))
    lines = home.text("status").splitlines()
    assert len(lines) <= 23
    assert max(len(line) + len(re.findall("[長い題名]", line)) for line in lines) < 80
    assert sum("mention from" in line for line in lines) == turn_count


def test_colour_and_links_are_for_terminals_and_text_stays_text(home):
    home.deliver(comment("@me " + HOSTILE, HOURS_AGO[1]))
    for command in (["status"], ["show", "kite#7"]):
        screen = in_terminal(home, *command, env={"PAGER": ""})
        assert "\x1b]8;;https://github.com/apache/kite/pull/7" in screen and "\x1b[1m" in screen
        assert "\x1b[2J" not in screen and "\x07" not in screen
        assert "\x1b" not in in_terminal(home, *command, env={"NO_COLOR": "1", "PAGER": ""})
        assert "\x1b" not in home.text(*command)


def test_unread_counts_come_from_the_mailbox(home):
    mails = [comment(f"@me {n}", id=n) for n in range(1, 8)]
    home.deliver(*mails, comment("@me 1", 1, id=1))
    home.find(mails[0]).rename("FS")
    home.find(mails[1]).rename("T")
    home.find(mails[2]).path.unlink()
    home.find(mails[3]).move(home, ".Trash")
    home.find(mails[4]).move(home, ".Later", "1.renamed")
    home.place(home.run("filter", input=comment("filed by the host", id=9)).stdout, dir=".List")
    before = home.snapshot(home.maildir)
    assert home.json("status")["your_turn"][0]["unread"] == 4
    assert home.snapshot(home.maildir) == before

    shutil.rmtree(home.maildir)
    assert home.json("status")["your_turn"][0]["unread"] is None
    result = home.run("status", "--all")
    assert b"mention from alice" in result.stdout and "is not counted" in result.err


def test_without_me_or_mail_it_says_what_to_do(home):
    home.configure("")
    home.folder("")
    result = home.run("status")
    assert all(hint in result.err for hint in ('me = ["YOUR-LOGIN"];', "`sweep`", "`import`"))
    assert not home.ledger.exists()


def test_it_knows_what_was_only_learned_and_joins_aliases(home):
    home.configure('me = "me"; aliases = ({ from = "old"; to = "kite"; });')
    home.folder("")
    home.run("import", "--learn", input=mbox([opened(repo="old"), comment("x", 1, 1, "me", "old")]))
    assert turns(home) == []
    home.deliver(comment("y", 2, 2))
    assert turns(home) == [("answer", "alice")]


def test_an_edit_or_reopening_that_was_only_learned_is_no_post(home):
    home.folder("")
    home.run("import", "--learn", input=mbox([
        opened(actor="me"), comment("x", 1, 1, "me"), comment("y", 2, 2), comment("z", 3, 1, "me"),
        ended("closed", 4), opened(at=5, actor="me")]))
    home.deliver(comment("edited again", 6, 1, "me"))
    assert turns(home) == [("reply", "alice")]


def test_an_opening_long_after_other_mail_is_a_reopening(home):
    home.deliver(comment("@me?"), opened("The plan.", DAY, "me"))
    assert turns(home) == [("mention", "alice")]


def test_a_comment_without_an_id_has_its_text(home):
    home.deliver(mirror("Github user bob commented on the issue:", link(), "    Why, @me?"),
                 ended("closed", 1), opened("The plan.", 2))
    assert home.json("status")["your_turn"][0]["said"] == "Why, @me?"
    assert re.findall(r"(?m)^    (.*)", home.text("show", "kite#7")) == ["Why, @me?", "The plan."]


@pytest.mark.parametrize("reason, expected", [("author", [("reply", "bob")]), ("subscribed", [])])
def test_githubs_reason_for_mailing_tells_that_a_thread_is_mine(home, reason, expected):
    home.deliver(b"X-GitHub-Recipient: me\n" + github_comment("Why?", actor="bob", reason=reason),
                 github("/issue_event/1", "Assigned #7 to @carol.", at=1))
    assert turns(home) == expected
    assert "    Assigned #7 to @carol.\n" in home.text("show", "kite#7")


def test_done_holds_for_the_mail_that_has_arrived(home):
    asked = comment("@me?", 10, 1)
    home.deliver(asked)
    assert "gitbox-filter done --undo apache/kite#7" in home.text("done", input=asked)
    home.deliver(comment("@me!", 11, 1), github_comment("@me?", 9, 1), comment("chat", 12, 2))
    assert turns(home) == []
    assert "waits for you again" in home.text("done", "--undo", "kite#7")
    assert turns(home) == [("mention", "alice")]
    home.run("done", "https://github.com/apache/kite/pull/7")
    home.deliver(comment("@me, this was held up", 5, 3, "bob"))
    assert turns(home) == [("mention", "bob")]
    assert "no mail of apache/kite#8" in home.run("done", "kite#8", status=66).err


def test_a_muted_thread_is_no_turn_but_a_request_is_not_folded(home):
    home.run("mute", "kite#7")
    request = github("/issue_event/1", "@ci requested your review on: x", actor="ci[bot]")
    home.deliver(request, comment("x"))
    assert (home.visible(), turns(home)) == ([request], [])
    home.run("unmute", "kite#7")
    assert turns(home) == [("review", "ci[bot]")]


def conversation():
    first = comment("It leaks.", 60, 1, "bob")
    return [opened("Retry.\n\n\n\nPlease."), first, jira(first, 61),
            github_comment("It leaks.", 59, 1, "bob"), comment("It leaks a socket.", 300, 1, "bob"),
            comment("Failed.", 120, 2, "ci[bot]"), comment("Passed.", 240, 4, "ci[bot]"),
            review(["Why?", "Ditto.", "Ditto."], 180, 3), review("Typo.", 190, 9, path="README"),
            comment("Oops.", 360, 5), removal("Oops.", 370, id=5), ended("closed", 420),
            opened("Retry.", 480), ended("merged", 540)]


SHOWN = """\
apache/kite#7  Tune it
https://github.com/apache/kite/pull/7  merged

alice opened this, 2023-11-14 22:13
    Retry.

    Please.

bob commented, 2023-11-14 22:14 (edited)  URL#issuecomment-1
    It leaks a socket.

bob reviewed, 2023-11-14 22:16  URL#discussion_r3
  src/main.c
    Why?

  src/main.c
    Ditto.

  src/main.c
    Ditto.

bob reviewed, 2023-11-14 22:16  URL#discussion_r9
  README
    Typo.

ci[bot] commented, 2023-11-14 22:17 (1 earlier report left out)  URL#issuecomment-4
    Passed.

alice commented, 2023-11-14 22:19 (removed)  URL#issuecomment-5
    Oops.

carol closed this, 2023-11-14 22:20

Reopened, 2023-11-14 22:21

carol merged this, 2023-11-14 22:22
""".replace("URL", link())


@pytest.mark.parametrize("order", [1, -1])
def test_show_has_each_comment_once_in_any_order_of_arrival(home, order):
    mails = conversation()
    home.run("import", input=mbox(mails[::order]))
    shutil.rmtree(home.maildir)
    env = {"TZ": "UTC"}
    assert home.text("show", "kite#7", env=env) == SHOWN
    assert home.text("show", input=mails[1], env=env) == SHOWN
    posts = home.json("show", "https://github.com/apache/kite/pull/7/files")["posts"]
    assert posts[3]["comments"] == [{"path": "README", "text": "Typo."}]
    assert posts[3]["url"].endswith("/pull/7#discussion_r9")
    home.run("show", "kite#8", status=66)


def test_show_goes_through_the_pager_on_a_terminal_only(home):
    home.deliver(comment("Hello."))
    env = {"PAGER": "tr a-z A-Z"}
    assert "HELLO." in in_terminal(home, "show", "kite#7", env=env)
    assert "Hello." in home.text("show", "kite#7", env=env)


def parsed(data):
    mail = email.message_from_bytes(data, policy=email.policy.strict)
    assert data.isascii() and max(map(len, data.splitlines())) <= 78
    assert [part.get_content_type() for part in mail.walk()] == [
        "multipart/alternative", "text/plain", "text/html"]
    return mail, *(part.get_content() for part in mail.iter_parts())


def digests(home):
    return [stored.data for stored in home.stored() if stored.dir == ""]


def test_a_digest_is_a_sound_mail_in_which_text_stays_text(home):
    home.deliver(*a_bit_of_everything(),
                 comment("@me " + HOSTILE, HOURS_AGO[0], 9, number=9,
                         subject="[PR] <b>x</b> [kite]"))
    mail, text, html = parsed(home.run("digest", "--stdout").stdout)
    assert mail["Subject"] == "Review digest: 3 for you, 1 waiting, 2 new, 1 finished"
    assert mail["Date"].datetime and mail["From"].addresses and mail["Message-ID"]
    assert '<img src="http://x.example/a"> &' in text and "\x1b" not in text + html

    tags, addresses, words = set(), [], []

    class Page(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.add(tag)
            addresses.extend(value for _, value in attributes if "//" in value or "url(" in value)

        def handle_data(self, data):
            words.append(data)

    Page().feed(html)
    assert tags == {"html", "head", "meta", "title", "body", "h2", "div", "a"}
    assert addresses == [f"https://github.com/apache/kite/pull/{n}"
                         for n in (9, 1, 7, 2, 4, 3, 5, 6)]
    assert "<b>x</b>" in words and any('=_digest "é' in word for word in words)


def test_a_digest_tells_only_of_what_has_arrived_since_the_last(home):
    home.run("digest")
    home.deliver(*a_bit_of_everything())
    assert home.run("digest", "--stdout").stdout and digests(home) == []
    home.run("digest")
    home.run("digest")
    (first,) = digests(home)
    assert home.run("digest", "--stdout").stdout == b""

    home.deliver(opened(at=HOURS_AGO[20], number=10))
    home.run("digest")
    (second,) = set(digests(home)) - {first}
    assert parsed(second)[0]["Subject"] == "Review digest: 2 for you, 1 new"
    assert home.notice(second) is None and home.sweep("--refile")["moves"] == 0


def test_a_digest_that_cannot_be_stored_is_not_counted(home):
    home.deliver(comment("@me"))
    shutil.rmtree(home.maildir / "tmp")
    (home.maildir / "tmp").write_text("")
    home.run("digest", status=75)
    (home.maildir / "tmp").unlink()
    home.run("digest")
    assert len(digests(home)) == 1
