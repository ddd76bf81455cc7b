"""Sign-offs, checks, requests and assignments, from mail to rules and reports."""
import itertools
import time

import pytest

from support import forges as f
from support import mails as m
from support.home import FOLDED
from support.terminal import in_terminal

NOW = int(time.time()) - m.T0 - 3600
DAY = 86400
PASS, FAIL = ":confetti_ball: **+1 overall**", ":broken_heart: **-1 overall**"


def say(actor, text, at, id=None, **fields):
    return m.comment(text, NOW + at, id or at, actor, **fields)


def state(home):
    (thread,) = home.json("threads")
    return thread["approved_by"], thread["blocked_by"], thread["checks"], thread["ready"]


def turns(home):
    return [(entry["reason"], entry["by"]) for entry in home.json("status")["your_turn"]]


def tags(home, mail):
    return home.json("explain", input=mail)["outcome"]["tags"]


STEPS = [
    (m.opened(at=NOW), ([], [], None, False)),
    (say("alice", "+1", 1), ([], [], None, False)),
    (say("demo-bot", "LGTM", 2), ([], [], None, False)),
    (say("bob", "LGTM", 3), (["bob"], [], None, True)),
    (say("bob", "LGTM", 4, id=3), (["bob"], [], None, True)),
    (say("tez-yetus", FAIL, 5), (["bob"], [], "failing", False)),
    (say("carol", PASS, 6), (["bob"], [], "failing", False)),
    (say("tez-yetus", PASS, 7), (["bob"], [], "passing", True)),
    (say("carol", "-1", 8), (["bob"], ["carol"], "passing", False)),
    (say("carol", "+1", 9), (["bob", "carol"], [], "passing", True)),
    (say("carol", "Hm.", 10, id=9, verb="edited a comment on"),
     (["bob"], ["carol"], "passing", False)),
    (say("carol", "-1", 11, id=8, verb="removed a comment on"), (["bob"], [], "passing", True)),
    (say("tez-yetus", FAIL + " again", 12, id=5), (["bob"], [], "failing", False)),
    (say("tez-yetus", "Running", 13, id=5), (["bob"], [], "passing", True)),
    (m.ended(at=NOW + 14), (["bob"], [], "passing", False)),
]


def test_the_state_follows_posts_edits_and_removals(home):
    home.rules('when = { ready = true; }; tags = "ready";')
    for mail, expected in STEPS:
        home.deliver(mail)
        assert state(home) == expected, mail
    (thread,) = home.json("threads")
    assert thread["reviewers"] == ["bob"] and thread["opened"] < thread["finished"]


@pytest.mark.parametrize("way", ["deliver", "import"])
def test_the_rules_see_the_state_with_the_mail_in_hand(home, way):
    home.rules('when = { ready = true; }; tags = "ready";')
    home.arrive(way, *(mail for mail, _ in STEPS))
    for mail, (*_, ready) in STEPS:
        if home.find(mail).dir != FOLDED:
            assert ("Tags" in home.find(mail).headers) == ready, mail


def test_it_is_learned_in_any_order(new_home):
    mails = [say("bob", "LGTM", 1), say("bob", "Hm.", 2, id=1), say("carol", "NACK", 3),
             m.opened(at=NOW)]
    for order in list(itertools.permutations(mails))[::3]:
        for learn in (["--learn"], []):
            home = new_home()
            for mail in order:
                home.run("import", *learn, input=m.mbox([mail]))
            assert state(home) == ([], ["carol"], None, False)


def test_a_sign_off_can_be_taken_back_in_words(home):
    home.deliver(m.opened(at=NOW), say("bob", "LGTM", 1), say("bob", "I withdraw my +1.", 2))
    assert state(home) == ([], [], None, False)
    home.deliver(say("bob", "+1", 3))
    assert state(home) == (["bob"], [], None, True)


def test_one_failing_kind_fails_the_checks_and_show_has_each(home):
    def job(name, vote, at):
        return say("Apache-HBase", f"{vote}\n\nhttps://ci.example/artifact/{name}/log{at}", at)
    home.deliver(job("lint", PASS, 1), job("lint", FAIL, 2), job("unit", PASS, 3))
    assert state(home)[2] == "failing"
    assert [n for n in (1, 2, 3) if f"log{n}" in home.text("show", "kite#7")] == [2, 3]
    home.deliver(job("lint", PASS, 4))
    assert state(home)[2] == "passing"


def test_the_setting_reports_adds_a_robot(home):
    home.rules('when = { checks = "failing"; bot = true; }; tags = "red";',
               settings='reports = { actor = "maker"; pass = "^Built"; fail = "broke"; };')
    assert tags(home, say("maker", "It broke.", 1)) == ["red"]
    home.deliver(say("maker", "It broke.", 1), say("bob", "Built", 2))
    assert state(home)[2] == "failing"
    home.deliver(say("maker", "Built it.", 3))
    assert state(home)[2] == "passing"
    home.configure('reports = { actor = "maker"; fail = "Built"; };')
    home.sweep("--rebuild")
    assert state(home)[2] == "failing"
    home.configure('reports = { actor = "maker"; };')
    assert "a report needs an `actor`, and `pass` or `fail`" in home.run("check", status=None).err


def test_a_thread_follows_its_first_reviewer_and_its_readiness(home):
    home.rules('when = { ready = true; }; folder = "Ready";',
               'when = { reviewer = "*"; }; folder = "By/{reviewer}";', settings="refile = true;")
    for mail, folder in [(m.opened(at=NOW), ".GitBox.kite"),
                         (m.review("Hm.", NOW + 1, 1, "Copilot"), ".GitBox.kite"),
                         (say("carol", "-1", 2), ".By.carol"),
                         (say("bob", "+1", 3), ".By.carol"),
                         (say("carol", "+1", 4), ".Ready"),
                         (say("tez-yetus", FAIL, 5), ".By.carol")]:
        home.deliver(mail)
        assert {stored.dir for stored in home.stored()} == {folder}


def test_teams_people_and_the_author(home):
    home.rules('when = { author = "@storage"; }; tags = "team";',
               'when = { approved_by = "@Storage"; }; tags = "approved";',
               'when = { by_author = true; }; tags = "author";',
               'when = { bot = true; }; tags = "robot";',
               'when = { draft = true; }; tags = "draft";',
               settings='teams = { storage = ["alice", "lu-ci"]; }; people = "lu-ci";')
    assert "warning" not in home.run("check").err
    assert tags(home, m.opened(subject="[PR] [WIP] It [kite]")) == ["team", "author", "draft"]
    assert tags(home, say("lu-ci", "LGTM", 1)) == ["approved"]
    for robot in ("kite-ci", "kite-bot", "project_5_bot", "service_account_group_1_ab"):
        assert tags(home, say(robot, "LGTM", 1)) == ["robot"]


@pytest.mark.parametrize("way", ["deliver", "import"])
def test_a_newcomer_has_no_earlier_thread_in_a_repository_that_is_long_known(home, way):
    home.rules("when = { newcomer = true; }; flag = true;")
    mails = [(m.opened(at=NOW - 100 * DAY, actor="ann", number=1), False),
             (m.opened(at=NOW - 50 * DAY, actor="bo", number=2), False),
             (say("bo", "Still there?", 1, number=1), False),
             (m.opened(at=NOW + 2, actor="ann", number=3), False),
             (m.opened(at=NOW + 3, actor="cy", number=4), True),
             (m.opened(at=NOW + 4, actor="cy", number=5), False),
             (say("bo", "Welcome.", 5, number=4), True),
             (m.opened(at=NOW + 6, actor="dee", repo="other"), False)]
    home.arrive(way, *(mail for mail, _ in mails))
    assert ["F" in home.find(mail).flags for mail, _ in mails] == [new for _, new in mails]


@pytest.mark.parametrize("rule, advice", [
    ('when = { author = "@storage"; }; flag = true;', "`teams` has no such team"),
    ('when = { actor = "{author}"; }; flag = true;', "there is `by_author`"),
    ('unless = { reviewed_path = "*.java"; }; flag = true;', '"**/*.java" does'),
    ('when = { path = "/src/**"; }; flag = true;', "no path starts with /"),
    ("fold = false;", "give `unless` to the rule that has `fold = true`"),
    ("seen = false;", "give `unless` to the rule that has `seen = true`")])
def test_check_warns_of_what_can_never_apply(home, rule, advice):
    home.rules(rule)
    result = home.run("check")
    assert advice in result.err + result.stdout.decode()


def test_the_reports_show_it(home):
    home.rules('when = { ready = true; }; tags = "ready";')
    home.deliver(m.opened(at=NOW, actor="me"), say("tez-yetus", FAIL, 1), say("bob", "LGTM", 2),
                 say("me", "Thanks.", 3))
    for text in (home.text("status"), home.text("digest", "--stdout"),
                 in_terminal(home, "threads")):
        assert "failing +bob" in text
    explained = home.text("explain", input=say("tez-yetus", PASS, 4))
    assert f"pass, by the words: {PASS}" in explained and "sign-off by bob" in explained
    assert home.notice(say("cy", "Fine. +1", 5))["vote_words"] == "+1"


def test_an_own_edit_ends_no_turn_and_a_removed_post_gives_none(home):
    home.rules()
    home.deliver(say("bob", "@me why?", 10), say("me", "Old.", 11, 5, verb="edited a comment on"))
    assert turns(home) == [("mention", "bob")]
    home.deliver(say("bob", "", 12, id=10, verb="removed a comment on"))
    assert turns(home) == [] and "why?" not in home.text("digest", "--stdout")


def test_a_mention_fades_with_time_and_a_late_question_is_found(home):
    home.rules()
    home.deliver(say("bob", "@me it is odd.", -40 * DAY, id=1))
    assert turns(home) == [("mention", "bob")]
    home.deliver(say("cy", "Anyway.", 2))
    assert turns(home) == [] and len(home.json("status")["waiting"]) == 1
    home.deliver(m.ended(at=NOW - 30 * DAY, number=8),
                 say("cy", "@me can you backport it?", -29 * DAY, id=3, number=8))
    assert turns(home) == [("mention", "cy")]


def test_an_old_question_fades_only_after_its_askers_thanks(home):
    home.rules()
    home.deliver(say("bob", "@me can you review it?", -40 * DAY, id=1), say("cy", "Thanks @me", 2))
    assert turns(home) == [("mention", "bob")]
    home.deliver(say("bob", "Thanks @me", 3))
    assert turns(home) == []


def event(text, at, **fields):
    return m.github(f"/issue_event/{abs(at)}", text, at=NOW + at, **fields)


def test_a_request_keeps_its_sender_and_stays_on_the_screen(home):
    home.rules(settings='sources = "github";')
    why = dict(reason="review_requested")
    home.deliver(event("@alice requested your review on: it", -99 * DAY, **why),
                 m.github_comment("Nice.", NOW - 98 * DAY, actor="bob", **why))
    assert turns(home) == [("review", "alice")] and "review for alice" in home.text("status")


def test_a_teams_request_ends_when_someone_reviews(home):
    home.rules(settings='sources = "github";')
    why = dict(reason="review_requested")
    home.deliver(m.github("", "It flies.", at=NOW, **why),
                 event("@alice requested review from @apache/core on: it", 1, **why))
    assert home.json("status")["your_turn"][0]["team"] == "apache/core"
    assert "review by apache/core for alice" in home.text("status")
    home.deliver(m.github("/review/8", "@bob approved this pull request.", "pullrequestreview-8",
                          NOW + 2, "bob", **why))
    assert turns(home) == [] and state(home) == (["bob"], [], None, True)


@pytest.mark.parametrize("mail, by", [
    (event("Assigned #7 to @me.", 1, reason="assign"), "alice"),
    (m.github("", "I made this.", at=NOW - 99 * DAY, actor="Copilot", reason="assign"), "Copilot"),
    (f.gitea_comment("@bob assigned you to pull request #1 ( x ).", NOW), "bob"),
    (f.gitlab(None, "Me was added as an assignee.", NOW, reason="assigned"), "bob"),
    (event("Assigned #7 to @me.", 1, actor="me", reason="assign"), None),
    (m.github_comment("Hm.", NOW, reason="assign"), None)],
    ids=["github", "copilot", "gitea", "gitlab", "myself", "later mail"])
def test_an_assignment_makes_a_thread_mine(home, mail, by):
    home.run("init", "--me", "me", "--preset", "maintainer", "--sources", "github,gitea,gitlab",
             "--forges", "forge.example,lab.example")
    home.deliver(mail)
    assert turns(home) == [("assigned", by)] * bool(by)
    assert home.find(mail).dir == ".GitBox.Mine" and not (by and "S" in home.find(mail).flags)


def test_only_the_first_of_gitlabs_requests_is_mine(home):
    home.rules(settings=f.SETTINGS)
    why = dict(reason="review_requested")
    for mail, expected in [
            (f.gitlab("note_1", "Hm.", NOW, "me"), []),
            (f.gitlab(None, "Me Stone was added as a reviewer.", NOW + 1, **why), ["review"]),
            (f.gitlab(None, "Merge request !2 was approved by Me", NOW + 2, "me"), []),
            (f.gitlab(None, "Cy and Di were added as reviewers.", NOW + 3, **why), []),
            (f.gitlab(None, "Bob requested a new review on it.", NOW + 4, **why), ["review"])]:
        home.deliver(mail)
        assert [reason for reason, _ in turns(home)] == expected
    assert state(home)[0] == ["me"]
    home.deliver(f.gitlab(None, "Merge request !2 was unapproved by Me", NOW + 5, "me"))
    assert state(home)[0] == []


def test_gitlabs_indented_code_is_no_part_of_a_comment(home):
    home.configure(f.SETTINGS)
    text = "[Internal note]\n\nBob started a new discussion on a.c: http://x\n\n > +@ann\n\nWhy?"
    notice = home.notice(f.gitlab("note_1", text))
    assert (notice["text"], notice["paths"]) == ("Why?", ["a.c"])


def test_gerrits_votes_and_their_end(home):
    home.configure(f.SETTINGS)
    home.deliver(f.gerrit_comment(at=1, votes="Code-Review+2"),
                 f.gerrit_comment(at=2, votes="Verified-1", actor="Jenkins"),
                 f.gerrit_comment(at=3, votes="Verified+1", actor="Cy Cole"))
    assert state(home) == (["Bob Stone"], [], "failing", False)
    lost = f.gerrit("newpatchset", "{actor} has uploaded a new patch set. ( {url} )\n\n"
                    "The following approvals got outdated and were removed:\n"
                    "Code-Review+2 by Bob Stone, Verified-1 by Jenkins\n", f.commit(), 4,
                    actor="Zoë Reed", patch_set=2)
    home.deliver(lost, f.gerrit_pushed(3, 5))
    assert state(home)[0] == [] and home.find(lost).dir != FOLDED


def test_gerrits_mail_without_its_fields(home):
    home.configure(f.SETTINGS)
    whole = f.gerrit_comment("Fine.", votes="Code-Review+2")
    bare = b"\n".join(line for line in whole.split(b"\n")
                      if not line.startswith((b"X-Gerrit-", b"User-Agent")))
    assert home.notice(bare) == home.notice(whole) is not None
    assert home.notice(m.ordinary(sender="Bob (Code Review) <bob@example.org>")) is None


def test_github_enterprise_and_discussions(home):
    mail = m.github_comment("Hi").replace(b"notifications@github.com", b"noreply@ghe.example")
    mail = mail.replace(b"github.com", b"ghe.example")
    for settings in ('sources = "github";', 'forges = "ghe.example";',
                     'sources = "github"; forges = "other.example";'):
        home.configure(settings)
        assert home.notice(mail) is None
    home.rules('when = { source = "github"; }; tags = "hub";',
               settings='sources = "github"; forges = "ghe.example";')
    assert tags(home, mail) == ["hub"]
    home.deliver(mail)
    shown = home.json("show", "https://ghe.example/apache/kite/pull/7")
    assert shown["posts"][0]["url"] == "https://ghe.example/apache/kite/pull/7#issuecomment-100"
    talk = m.github("/comments/5", "Hi", "discussioncomment-5", kind="discussions")
    notice = home.notice(talk.replace(b"<apache/kite/", b"<apache/kite/repo-"))
    assert (notice["type"], notice["comment"]) == ("discussion", "discussioncomment-5")


def test_show_leaves_out_what_is_hidden(home):
    home.deliver(say("bob", "<!--\nA hint\n-->\nOne\u2028two\n\n```\n<!-- code -->\n```", 1))
    text = home.text("show", "kite#7")
    assert "hint" not in text and "    One\n    two\n" in text and "<!-- code -->" in text


def test_an_author_who_names_only_themselves_still_answers(home):
    home.rules()
    home.deliver(m.opened(), m.review("Why?", 1, actor="me"),
                 m.comment("@alice will see to it", 2, id=5))
    assert [turn["reason"] for turn in home.json("status")["your_turn"]] == ["answer"]
