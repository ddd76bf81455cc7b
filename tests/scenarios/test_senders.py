"""Discussions, GitHub's own mail and Jira's, and one copy across them."""
import itertools

import pytest

from support.mails import (SECRET, comment, discussion, github, github_comment, jira, message,
                           opened, review)

ALL = 'sources = ["gitbox", "github", "jira"];'
TEXT = "Looks right to me,\nbut see the docs."
THREE = [github_comment(TEXT), comment(TEXT, 1), jira(comment(TEXT.replace(" me", "\nme")), 2)]


@pytest.fixture(autouse=True)
def all_sources(home):
    home.configure(ALL)


def test_only_gitbox_by_default(home):
    home.configure("")
    assert [home.filter(mail).get("Source") for mail in THREE] == [None, "gitbox", None]


def test_discussions(home):
    mails = [discussion("created a discussion", "a"), discussion("edited a discussion", "b", 1),
             discussion("added a comment to the discussion", "c\nGitHub link: x", 2, 5),
             discussion("edited a comment on the discussion", "d", 3, 5),
             discussion("deleted a comment on the discussion", "d", 4, 5),
             discussion("reopened a discussion", "b", 6), discussion("closed a discussion", "b", 7),
             discussion("edited a discussion", "b", 8), discussion("edited a discussion", "e", 9)]
    home.deliver(*mails)
    assert home.visible() == sorted(mails[n] for n in (3, 5, 6, 8))
    (thread,) = home.json("threads")
    assert (thread["type"], thread["state"], thread["title"]) == (
        "discussion", "closed", "Which string?")


@pytest.mark.parametrize("tail, text, anchor, event, words", [
    ("", "Hi\nYou can view, comment on, or merge this pull request online at:\n x", "", "opened",
     "Hi"),
    ("/c5", "alice left a comment (other/kite#7)\n\nHi", "issuecomment-5", "comment", "Hi"),
    ("/5", "Hi\n-- \nme", "issuecomment-5", "comment", "Hi\n--\nme"),
    ("/review/5", "@alice approved this pull request.", "pullrequestreview-5", "approved", ""),
    ("/review/5", "@alice requested changes on this pull request.\n\nHi", "pullrequestreview-5",
     "changes_requested", "Hi"),
    ("/review/5", "alice commented on this pull request.\n\n> @@\n+x\n\nHi", "discussion_r6",
     "review", "Hi"),
    ("/issue_event/5", "@alice requested your review on: x", "event-5", "review_requested", ""),
    ("/issue_event/5", "Merged #7 into main.", "event-5", "merged", "Merged #7 into main."),
    ("/issue_event/5", "Closed #7.", "event-5", "closed", "Closed #7."),
    ("/push/5", "@alice pushed 1 commit.", "", "other", "@alice pushed 1 commit.")])
def test_github_events(home, tail, text, anchor, event, words):
    notice = home.notice(github(tail, text, anchor, repo="Other/kite", labels="bug; needs docs"))
    assert [notice[key] for key in ("thread", "event", "text", "title", "labels", "mentions")] == [
        "other/kite#7", event, words, "Tune it", ["bug", "needs docs"], []]


@pytest.mark.parametrize("mail", [
    THREE[0].replace(b"notifications@github.com", b"gitea@example.org"),
    THREE[0].replace(b"/pull/7/c100@", b"/push/refs/heads/main@"),
    THREE[0].replace(b"X-GitHub-Sender", b"X-Other"), THREE[0].replace(b"-- \n", b""),
    THREE[2].replace(b"ASF GitHub Bot commented", b"A Person commented"),
    THREE[2].replace(b"URL:", b"See"), THREE[2].replace(b"Atlassian", b"another"),
    message("ASF GitHub Bot updated KITE-1:\n---\n", sender="jira@apache.org")], ids=range(8))
def test_what_does_not_fit_is_ordinary(home, mail):
    assert home.filter(mail) == {}


@pytest.mark.parametrize("worklog", [False, True])
def test_jira_copies(home, worklog):
    copy = jira(review("> quoted\n\ntext"), worklog=worklog).replace(b"URL: ", b"URL: \n")
    notice = home.notice(copy)
    assert [notice[key] for key in ("source", "actor", "comment", "text", "title")] == [
        "jira", "bob", "discussion_r200", "> quoted\n\ntext", None]


def test_what_only_github_says(home):
    home.rules('when = { reviewer = "carol"; }; tags = "reviewed";',
               'when = { involved = true; }; tags = "mine";',
               'when = { reason = "mention"; label = "needs *"; }; tags = "asked";', settings=ALL)
    mails = [github("/push/1", "x", reason="mention", labels="bug; Needs docs"),
             github("/review/2", "@carol approved this pull request.", actor="carol"),
             github("/issue_event/3", "@alice requested your review on: x"), comment("x")]
    assert [home.filter(mail)["Tags"] for mail in mails] == [
        "asked", "reviewed", "reviewed mine", "reviewed mine"]


def test_tokens_are_kept_nowhere(home):
    home.configure(ALL + 'log = "~/.local/log";')
    mail = github_comment(f"> reply+{SECRET}@reply.github.com\n"
                          f"> https://github.com/notifications/unsubscribe-auth/{SECRET}")
    shown = home.text("explain", input=mail) + home.text("explain", "--json", input=mail)
    home.deliver(mail)
    assert "reply+***" in shown and "TOKEN" not in shown + home.text("history", input=mail)
    assert not any(b"TOKEN" in data for data, _ in home.snapshot(home.path / ".local").values())


@pytest.mark.parametrize("order", itertools.permutations(range(3)))
@pytest.mark.parametrize("mails", [
    THREE, [github("", TEXT), opened(TEXT), jira(opened(TEXT), worklog=True)]],
    ids=["comment", "opening"])
def test_githubs_copy_stays(home, mails, order):
    home.deliver(mails[order[0]])
    home.stored()[0].rename("FS")
    home.deliver(*(mails[n] for n in order[1:]))
    assert (home.visible(), home.find(mails[0]).flags) == ([mails[0]], "FS")


@pytest.mark.parametrize("order", itertools.permutations(range(4)))
def test_an_edit_anywhere_stays_visible(home, order):
    mails = THREE + [comment("Looks right to me,", 9)]
    home.deliver(*(mails[n] for n in order))
    assert mails[3] in home.visible() and mails[1] not in home.visible()
    assert home.find(mails[3]).flags == ""


def test_a_sweep_collapses_across_senders(home):
    home.place(*THREE)
    home.sweep()
    assert home.visible() == THREE[:1]


CUT = review(["a -- b", "c"])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("better, lesser, same", [
    (CUT, jira(CUT), True), (review("a", hunk="-- "), jira(review("a", hunk="-- ")), True),
    (review("a"), jira(review(["a", "c"])), False), (comment("a"), jira(comment("a b")), False),
    (github_comment("a b"), comment("a"), False), (github_comment("a"), comment("a", id=1), False),
    (github_comment("a"), comment("a", actor="bob"), False),
    (github("/review/1", "@bob commented on this pull request.\n\na", "discussion_r200",
            actor="bob"), review(["a", "c"]), False)], ids=range(8))
def test_what_counts_as_the_same(home, order, better, lesser, same):
    home.deliver(*[better, lesser][::order])
    assert home.visible() == sorted([better] if same else [better, lesser])


@pytest.mark.parametrize("position", range(3))
def test_a_reopening_is_never_hidden(home, position):
    mails = [opened(TEXT), opened(TEXT, 9)]
    mails.insert(position, github("", TEXT))
    home.deliver(*mails)
    assert len(home.visible()) == 2 and any(b"22:13:29" in mail for mail in home.visible())


def test_a_better_copy_that_a_rule_folds_hides_no_other(home):
    home.rules('when = { source = "github"; }; fold = true;', settings=ALL)
    home.deliver(*THREE[:2])
    assert home.visible() == THREE[1:2]
