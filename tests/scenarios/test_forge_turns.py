"""`status`, `show` and the digest for the threads of Gerrit and GitLab. Gitea's are in hosts/."""
import email
import email.policy
import itertools
import time

import pytest

from support import forges as f
from support.mails import T0, mbox

NOW = int(time.time()) - T0 - 3600
CHANGE, ZOE, BOB = "review.example/kite#12", "Zoë Reed", "Bob Stone"


def as_(home, me):
    home.configure(f'{f.SETTINGS} me = "{me}";')


def turns(home):
    return [(entry["reason"], entry["by"]) for entry in home.json("status")["your_turn"]]


def test_the_latest_attention_set_decides(home):
    as_(home, "bob@users.example")
    for at, (mail, expected) in enumerate([
            (dict(actor=ZOE, text="@bob@users.example, soon."), []),
            (dict(actor=ZOE, attention=[BOB, ZOE]), [("review", ZOE)]),
            (dict(actor="Jenkins", attention=[BOB]), [("review", ZOE)]),
            (dict(actor=BOB, attention=[BOB]), [("review", ZOE)]),
            (dict(actor=BOB, attention=[ZOE]), []),
            (dict(actor=ZOE, text="An answer."), []),
            (dict(actor="Jenkins", attention=[BOB]), [("review", "Jenkins")])]):
        home.deliver(f.gerrit_comment(at=NOW + at, **mail))
        assert turns(home) == expected, at
    home.deliver(f.gerrit("removeFromAttentionSet", "{actor} removed themselves.", "", NOW + 9))
    assert turns(home) == []
    home.deliver(f.gerrit_merged(NOW + 10, attention=[BOB]))
    assert turns(home) == []


@pytest.mark.parametrize("last, expected", [([BOB], [("review", ZOE)]), ([], [])])
def test_the_order_of_arrival_makes_no_difference(new_home, last, expected):
    mails = [f.gerrit_opened(NOW, [BOB], attention=[BOB]), f.gerrit_pushed(2, NOW + 1),
             f.gerrit_pushed(3, NOW + 2, attention=last)]
    for order in itertools.permutations(mails):
        home = new_home()
        as_(home, BOB)
        home.run("import", input=mbox(order))
        assert turns(home) == expected


def test_done_outlasts_a_robots_mail_but_not_a_persons(home):
    as_(home, BOB)
    home.deliver(f.gerrit_opened(NOW, [BOB], attention=[BOB]))
    home.run("done", "https://review.example/c/kite/+/12")
    home.deliver(f.gerrit_comment("Build Started", NOW + 1, actor="Jenkins", attention=[BOB]))
    assert turns(home) == [] and len(home.json("status")["waiting"]) == 1
    home.deliver(f.gerrit_comment("Ping", NOW + 2, actor=ZOE, attention=[BOB]))
    assert home.json("status")["your_turn"][0]["said"] == "Ping"


@pytest.mark.parametrize("me, expected", [
    (BOB, [["review"], [], ["answer"]]), (ZOE, [[], ["reply"], []]), ("Cy Ash", [[], [], []])])
def test_without_attention_sets_the_usual_reasons_apply(home, me, expected):
    as_(home, me)
    found = []
    for mail in [f.gerrit_opened(NOW, [BOB], version="2.14.2"),
                 f.gerrit_comment("Why?", NOW + 1, version="2.14.2"),
                 f.gerrit_comment("So.", NOW + 2, actor=ZOE, version="2.14.2")]:
        home.deliver(mail)
        found.append([reason for reason, _ in turns(home)])
    assert found == expected


def test_the_turn_as_a_condition(home):
    home.configure(f'{f.SETTINGS} me = "{BOB}"; refile = true; rules = ('
                   '{ when = { turn = true; }; folder = "Turn"; }, { folder = "Rest"; });')
    home.deliver(f.gerrit_opened(NOW), f.gerrit_comment("x", NOW + 1, actor=ZOE, attention=[BOB]))
    assert {stored.dir for stored in home.stored()} == {".Turn"}
    home.deliver(f.gerrit_comment("y", NOW + 2, attention=[ZOE]))
    assert {stored.dir for stored in home.stored()} == {".Rest"}


def test_only_a_request_for_my_review_gets_past_muting(home):
    as_(home, "Cy Ash")
    home.run("mute", CHANGE)
    mine = f.gerrit_opened(NOW + 1, ["Cy Ash"], actor=BOB)
    home.deliver(f.gerrit_opened(NOW, [BOB]), mine)
    assert home.visible() == [mine]


def test_show_has_the_last_commit_message_and_each_comment(home):
    as_(home, BOB)
    home.deliver(f.gerrit_opened(NOW),
                 f.gerrit_comment("", NOW + 1, "Code-Review-1", [("a.c", "No.")]),
                 f.gerrit_pushed(2, NOW + 2, f.commit(words="It glides."), actor=BOB))
    opening, review = home.json("show", CHANGE)["posts"]
    assert (opening["actor"], opening["edited"]) == (ZOE, True)
    assert "It glides." in opening["comments"][0]["text"]
    assert (review["actor"], review["event"], review["comments"][1]) \
        == (BOB, "changes_requested", {"path": "a.c", "text": "No."})
    assert "users.example" not in home.text("show", CHANGE) + home.text("status")


def test_a_merge_request_and_an_issue_of_one_number(home):
    as_(home, "bob")
    site, name = "http://lab.example:8080/root", "lab.example/sky/toys/kite"
    url = f"{site}/sky/toys/kite/-/merge_requests/2"
    home.deliver(f.gitlab_opened(at=NOW, reason="review_requested", site=site),
                 f.gitlab_comment("@bob?", NOW, actor="cy", sign="#"))
    assert {entry["thread"]: (entry["reason"], entry["url"])
            for entry in home.json("status")["your_turn"]} == {
        f"{name}!2": ("review", url),
        f"{name}#2": ("mention", "https://lab.example/sky/toys/kite/-/issues/2")}
    digest = email.message_from_bytes(home.run("digest", "--stdout").stdout,
                                      policy=email.policy.default)
    assert f'href="{url}"' in digest.get_body(["html"]).get_content()
    home.deliver(f.gitlab_comment("Why?", NOW + 1, 6, "a.c", site=site))
    assert turns(home) == [("mention", "cy")]
    assert home.json("show", url)["posts"][1]["url"] == f"{url}#note_6"


def test_a_request_gets_past_muting_if_my_name_has_a_comma(home):
    as_(home, "cy@users.example")
    home.run("mute", CHANGE)
    people = [BOB, "Cy Ash, Jr", "Dee"]
    mine = f.gerrit_opened(NOW, people, reviewers=people)
    home.deliver(mine, f.gerrit_pushed(2, NOW + 1))
    assert home.visible() == [mine]


@pytest.mark.parametrize("thread, mail", [
    (CHANGE, f.gerrit("abandon", "{actor} has abandoned this change.", "Abandoned\n\nYours, @cy.")),
    ("lab.example/sky/toys/kite!2", f.gitlab_opened("Reviewers: perhaps @cy?"))])
def test_a_mention_beside_the_forges_own_words_gets_past_muting(home, thread, mail):
    as_(home, "cy")
    home.run("mute", thread)
    home.deliver(mail)
    assert home.visible() == [mail]


def test_show_keeps_a_descriptions_first_line_and_blanks_a_quoted_key(home):
    as_(home, "cy")
    link = f"mailto:in%2B{f.KEY}-unsubscribe@lab.example"
    home.deliver(f.gitlab_opened(f"Issue 7: it stalls.\n{link}"))
    shown = home.text("show", "lab.example/sky/toys/kite!2")
    assert "Issue 7: it stalls." in shown and f.KEY not in shown


def with_preset(home, preset):
    home.run("init", "--me", BOB, "--preset", preset, "--sources", "gitbox,gerrit,gitea,gitlab",
             "--forges", "review.example,forge.example,lab.example")


@pytest.mark.parametrize("preset", ["contributor", "maintainer", "reviewer"])
def test_a_robots_patch_set_that_waits_for_me_stays_unread(new_home, preset):
    home = new_home()
    with_preset(home, preset)
    fields = dict(actor="roller[bot]", owner="roller[bot]", attention=[BOB])
    reports = [f.gerrit_comment(text, NOW + at, **{**fields, "actor": "Jenkins"})
               for at, text in [(2, "Build Started"), (3, "Build Failed")]]
    pushed = f.gerrit_pushed(2, NOW + 1, **fields)
    home.deliver(f.gerrit_opened(NOW, [BOB], **fields), pushed, *reports)
    assert set(home.visible()) == {pushed, reports[1]}
    assert "S" not in home.find(pushed).flags


@pytest.mark.parametrize("owner", [ZOE, BOB])
def test_a_robots_vote_that_puts_me_in_the_attention_set_stays_unread(new_home, owner):
    home = new_home()
    with_preset(home, "maintainer")

    def report(at, attention, **fields):
        return f.gerrit_comment(f"Build {at}", NOW + at, actor="Jenkins", owner=owner,
                                attention=attention, **fields)
    vote, later = report(2, [BOB], votes="Verified-1"), report(3, [BOB])
    home.deliver(f.gerrit_opened(NOW, actor=owner, owner=owner, attention=[BOB]),
                 f.gerrit_pushed(2, NOW + 1, actor=BOB, owner=owner), vote, later)
    for sweep in [[], ["--refile"], ["--refile", "--rebuild"]]:
        home.run("sweep", *sweep)
        assert turns(home) == [("review", "Jenkins")]
        assert vote in home.visible() and "S" not in home.find(vote).flags
    home.deliver(f.gerrit_pushed(3, NOW + 4, actor=BOB, owner=owner), report(5, []))
    assert turns(home) == [] and not {vote, later} & set(home.visible())


def test_the_archiver_gives_each_thread_a_folder(new_home):
    home = new_home()
    home.run("init", "--preset", "archiver", "--sources", "gerrit,gitea,gitlab",
             "--forges", "review.example,forge.example,lab.example")
    home.deliver(f.gerrit_opened(number=2), f.gitea_comment("x", number=2), f.gitlab_opened(),
                 f.gitlab_comment("y", sign="#"))
    assert {stored.dir for stored in home.stored()} == {
        ".GitBox.review_example_kite.2", ".GitBox.forge_example_carol_kite.2",
        ".GitBox.lab_example_sky_toys_kite.pr2", ".GitBox.lab_example_sky_toys_kite.2"}
