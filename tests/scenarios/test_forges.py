"""Gerrit, Gitea and GitLab: what is read from their mail, and what becomes of it."""
import email.header
import quopri

import pytest

from support import forges as f, gateways as g, mails as m
from support.home import FOLDED
from support.ledgers import execute, unpack

CHANGE, PULL, REQUEST = "review.example/kite#12", "forge.example/carol/kite#1", \
    "lab.example/sky/toys/kite!2"
ONE_EACH = {"gerrit": f.gerrit_comment("Fine."), "gitea": f.gitea_comment("Fine."),
            "gitlab": f.gitlab_comment("Fine.")}


@pytest.fixture(autouse=True)
def configured(home):
    home.configure(f.SETTINGS)


def threads(home):
    return {thread["thread"]: thread for thread in home.json("threads")}


def tags(home, *mails):
    return [home.find(mail).headers.get("Tags", "") for mail in mails]


GITLAB_REVIEW = ("Merge request URL was reviewed by Bob Stone\n\n--\n"
                 "  Bob Stone started a new discussion on a.c: URL#note_6\n\n> +x\n\nOne.\n\n--\n"
                 "  Bob Stone commented on a discussion on b.c: URL#note_7\n\n> +y\n\n@al.ice.")
COMMITS = "\n\n* 0123456789 ( https://forge.example/carol/kite/commit/0123456789 ) - Tune"


@pytest.mark.parametrize("mail, expected", [
    (f.gerrit_opened(), dict(thread=CHANGE, type="pr", event="opened", actor="Zoë Reed",
                             paths=["src/wind.c"], mentions=[], state="open", extras=0)),
    (f.gerrit_opened(asks=["Bob Stone"]), dict(event="opened", actor="Zoë Reed")),
    (f.gerrit_opened(asks=["Cy Ash"], actor="Bob Stone"),
     dict(event="other", author="Zoë Reed", state="unknown")),
    (f.gerrit_opened(asks=["Cy Ash"], patch_set=3), dict(event="other")),
    (f.gerrit_pushed(2, content=f.commit(["a b.c", "d/e.h"], "---\nM not/a/file")),
     dict(event="pushed", paths=["a b.c", "d/e.h"])),
    (f.gerrit_comment("Why, @cy@users.example?"),
     dict(event="comment", actor="Bob Stone", text="Why, @cy@users.example?",
          mentions=["cy@users.example"], author="Zoë Reed")),
    (f.gerrit_comment(votes="Verified+1 Code-Review+2"), dict(event="approved")),
    (f.gerrit_comment(votes="Code-Review-1"), dict(event="changes_requested")),
    (f.gerrit_comment(votes="Code-Review-2", inline=[("a.c", "No.")]),
     dict(event="changes_requested", paths=["a.c"], extras=1)),
    (f.gerrit_comment(votes="Code-Review+1"), dict(event="comment", text="Code-Review+1")),
    (f.gerrit_comment(votes="-Code-Review Verified-1"), dict(event="comment")),
    (f.gerrit_comment("Patch Set 1: Code-Review+2\nGerrit-Owner: Eve <eve@example.org>"),
     dict(event="comment", author="Zoë Reed")),
    (f.gerrit_comment(inline=[("a.c", "One."), ("b.c", "Two.")]),
     dict(event="review", text="One.", extras=1, paths=["a.c", "b.c"], mentions=[])),
    (f.gerrit_comment("(1 comment)\n\nPatchset:\n\nPS1:\nAll of it."),
     dict(event="comment", text="All of it.", paths=[])),
    (f.gerrit_comment("(1 comment)\n\nhttp://review.example/#/c/12/1/a.c\nFile a.c:\n\n"
                      "http://review.example/#/c/12/1/a.c@3\nPS1, Line 3: x\nOld.",
                      url="http://review.example:8080/12", headers={"X-Gerrit-Project": None}),
     dict(thread=CHANGE, event="review", text="Old.", paths=["a.c"])),
    (f.gerrit_merged(project="Sky/Kite"),
     dict(thread="review.example/sky/kite#12", event="merged", state="merged",
          paths=["src/wind.c"])),
    (f.gerrit("abandon", "{actor} has abandoned this change.", "Abandoned"),
     dict(event="closed", state="closed")),
    (f.gerrit("restore", "{actor} has restored this change.", ""),
     dict(event="other", state="open")),
    (f.gerrit("addToAttentionSet", "{actor} requires the attention of Cy.", ""),
     dict(event="other", actor="Bob Stone")),

    (f.gitea("", "Please look."), dict(thread=PULL, type="pr", event="opened", author="bob",
                                       text="Please look.", state="open")),
    (f.gitea("", "It fell.", kind="issues", site="http://forge.example:3000/git"),
     dict(thread=PULL, type="issue")),
    (f.gitea_comment("*@bob* hat dich erwähnt:\n\nAlle ( x )"),
     dict(event="comment", comment="issuecomment-2", mentions=["me"], text="Alle ( x )")),
    (f.gitea_comment("x", headers={"Message-ID": "<0100@relay.example>"}),
     dict(event="comment", comment="issuecomment-2")),
    (f.gitea("/merge/1", "x", headers={"Message-ID": "<0100@relay.example>"}), dict(event="other")),
    (f.gitea_comment("*@bob* merged #1 into main."), dict(event="comment", state="unknown")),
    (f.gitea_comment("*@bob* closed #1."), dict(event="comment", state="unknown")),
    (f.gitea_comment("*@cy* approved this pull request."), dict(event="comment")),
    (f.gitea_comment("Try:\ndiff --git a/a b/a\n+x"), dict(event="comment", paths=[])),
    (f.gitea_comment("*@bob* approved this pull request."), dict(event="approved", text="")),
    (f.gitea_comment("*@bob* requested changes on this pull request.\n\nNo."),
     dict(event="changes_requested", text="No.")),
    (f.gitea_review("Two.", [("a.c", "One."), ("b.c", "@cy.ash.")]),
     dict(event="review", text="Two.", extras=2, paths=["a.c", "b.c"], mentions=["cy.ash"])),
    (f.gitea_review("", [("a.c", "Eins.")], lead="*@bob* hat kommentiert."),
     dict(event="review", paths=["a.c"])),
    (f.gitea_comment("*@bob* pushed 1 commit to tune" + COMMITS), dict(event="pushed")),
    (f.gitea_comment("*@bob* hat 1 Commit gepusht:" + COMMITS), dict(event="pushed", mentions=[])),
    (f.gitea_comment("Requested to review #1 ( x )."), dict(event="review_requested")),
    (f.gitea_comment("@bob assigned you to pull request #1 ( x )."), dict(event="other")),
    (f.gitea("/merge/1", "*@bob* hat gemergt."), dict(event="merged", state="merged")),
    (f.gitea("/close/1", "*@bob* hat geschlossen."), dict(event="closed", state="closed")),
    (f.gitea("/reopen/1", "*@bob* hat geöffnet."), dict(event="other", state="open")),
    (f.gitea("/ready/1", "x", headers={"Subject": "[dev] Re: [carol/kite] Tune it (PR #1)"}),
     dict(event="other", state="unknown")),

    (f.gitlab_opened(), dict(thread=REQUEST, type="pr", event="opened", author="alice",
                             text="Please look.")),
    (f.gitlab("first", "Bob Stone created an issue: URL\n\nAssignee: Cy\n\nIt fell.", sign="#"),
     dict(thread="lab.example/sky/toys/kite#2", type="issue", text="It fell.")),
    (f.gitlab_comment("Fine.", reason="mentioned", site="https://lab.example/root"),
     dict(thread=REQUEST, event="comment", actor="bob", comment="note_5", text="Fine.",
          reason="mentioned")),
    (f.gitlab_comment("Why?", path="a b.c"),
     dict(event="review", paths=["a b.c"], text="Why?", mentions=[])),
    (f.gitlab("note_5", "Merge request !2 was merged"), dict(event="comment", state="unknown")),
    (f.gitlab(None, GITLAB_REVIEW), dict(event="review", comment="note_6", text="One.", extras=1,
                                         paths=["a.c", "b.c"], mentions=["al.ice"])),
    (f.gitlab(None, "Merge request !2 was approved by Bob Stone"), dict(event="approved")),
    (f.gitlab(None, "Merge request !2 was unapproved by Bob Stone"), dict(event="other")),
    (f.gitlab(None, "Merge request !2 was merged"), dict(event="merged", state="merged")),
    (f.gitlab(None, "Merge request !2 was closed by Bob"), dict(event="closed", state="closed")),
    (f.gitlab(None, "Issue was reopened by Bob", sign="#"), dict(event="other", state="open")),
    (f.gitlab(None, "Merge Request !2 wurde gemergt", state="merged"),
     dict(event="other", state="merged")),
    (f.gitlab(None, "Bob Stone pushed new commits to merge request !2"), dict(event="pushed")),
    (f.gitlab(None, "Bob Stone requested a new review on URL"), dict(event="review_requested")),
    (f.gitlab(None, "Cy was added as a reviewer.", reason="review_requested"),
     dict(event="review_requested")),
    (f.gitlab(None, "Cy was added as a reviewer."), dict(event="other")),
    (f.gitlab(None, "You have been mentioned in merge request !2\n\nAuthor: Bob\n\nAsk @cy"),
     dict(event="comment", mentions=["cy"])),
    (f.gitlab_comment("x", headers={"From": "Bob Stone <gitlab@lab.example>",
                                    "Subject": "Re: kite | Tune it (!2) | Lab"}),
     dict(actor="Bob Stone")),
], ids=lambda value: "-".join(map(str, value.values()))[:40] if isinstance(value, dict) else "")
def test_what_is_read(home, mail, expected):
    explained = home.json("explain", input=mail)
    read = {**explained["notice"], **explained["thread"]}
    assert {key: read[key] for key in expected} == expected and read["title"] == "Tune it"


@pytest.mark.parametrize("source", ONE_EACH)
def test_they_are_ordinary_until_named_and_explain_says_why(home, source):
    mail = ONE_EACH[source]
    others = '", "'.join({"gitbox", "github", *ONE_EACH} - {source})
    for settings, why in [("", "`sources`"), (f'sources = "{source}";', "`forges`"),
                          (f'sources = ["{others}"];' + f.SETTINGS.split("\n")[1], "`sources`"),
                          (f'sources = "{source}"; forges = "other.example";', ".example, is not")]:
        home.configure(settings)
        assert why in home.text("explain", input=mail) and home.filter(mail) == {}
    assert not home.ledger.exists()


@pytest.mark.parametrize("mail", [
    f.gitlab(None, "Failed", headers={"X-GitLab-Pipeline-Id": 4}),
    f.gitlab(None, "Failed", headers={"X-GitLab-MergeRequest-IID": None}),
    f.gitlab_comment("x", headers={"X-GitLab-Project-Id": None}),
    f.gitea_comment("x", headers={"X-Gitea-Issue-Link": None}),
    f.gitea_comment("x", site="https://github.com"),
    f.gitea_comment("x", site="https://forge.example.example.org"),
    f.gitea_comment("x", site="https://forge.example@example.org"),
    f.gerrit_comment("x", project="../..//x"),
    m.ordinary(ONE_EACH["gerrit"].decode()),
], ids=lambda mail: "")
def test_lookalikes_are_ordinary(home, mail):
    home.configure(f.SETTINGS.replace("gitbox", "github").replace('"lab.', '"github.com", "lab.'))
    assert home.filter(mail) == {}


def test_threads_differ_by_host_and_series(home):
    home.configure(f.SETTINGS + 'aliases = ({ from = "carol/kite"; to = "carol/glider"; });')
    mails = [f.gitlab_comment("x"), f.gitlab_comment("x", sign="#"), f.gitea_comment("x"),
             f.gitea_comment("x", site="https://lab.example"),
             m.comment("x", id=2, actor="bob", number=1).replace(b"apache/kite", b"carol/kite")]
    home.deliver(*mails)
    assert home.visible() == sorted(mails)
    assert set(threads(home)) == {REQUEST, REQUEST.replace("!", "#"), PULL,
                                  "lab.example/carol/kite#1", "carol/glider#1"}
    home.configure(f.SETTINGS + 'aliases = ({ from = "forge.example/carol/kite";'
                                'to = "forge.example/cy/kite"; });')
    assert {"forge.example/cy/kite#1", "lab.example/carol/kite#1"} < set(threads(home))


def test_a_ledger_with_the_narrow_key_takes_another_hosts_thread(home):
    unpack(home, "half-2").configure(f.SETTINGS)
    execute(home, "UPDATE threads SET repo = 'carol/kite', number = 1 WHERE state = 'open'")
    for path in home.paths():  # which is of the thread as it was named
        path.unlink()
    home.deliver(f.gitea("/merge/1", "x"))
    assert {name: thread["state"] for name, thread in threads(home).items() if "carol" in name} \
        == {"carol/kite#1": "open", PULL: "merged"}


@pytest.mark.parametrize("mail, name, url", [
    (f.gerrit_comment("x"), CHANGE, "https://review.example/c/kite/+/12/3/a.c"),
    (f.gerrit_comment("x"), CHANGE, "http://review.example:8080/#/c/12/"),
    (f.gerrit_comment("x"), CHANGE, "https://review.example/r/12"),
    (f.gitea_comment("x"), PULL,
     "https://Forge.example/git/Carol/kite/pulls/1/files#issuecomment-2"),
    (f.gitlab_comment("x"), REQUEST, "https://lab.example/sky/toys/kite/-/merge_requests/2/diffs"),
    (f.gitlab_comment("x"), REQUEST, "https://lab.example/root/sky/toys/kite/-/merge_requests/2"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_muting_by_name_link_or_mail(home, mail, name, url):
    issue = f.gitlab_comment("x", sign="#")
    home.deliver(mail, issue)
    for arguments, input in [([name], b""), ([url], b""), ([], mail)]:
        assert home.text("mute", *arguments, input=input) == f"{name} is now muted.\n"
        home.sweep()
        assert home.visible() == [issue]
        home.run("unmute", name)
        home.sweep()
        assert len(home.visible()) == 2


@pytest.mark.parametrize("host, on_github, on_gerrit", [
    ("review.example", "github.com/review.example/kite#12", CHANGE),
    ("localhost", "localhost/kite#12", "localhost//kite#12")])
def test_an_owner_that_is_named_like_a_host_is_muted_apart(home, host, on_github, on_gerrit):
    home.configure(f'sources = ["gitbox", "gerrit"]; forges = "{host}";')
    pull = f"https://github.com/{host}/kite/pull/12"
    mails = {on_github: m.gitbox("alice merged PR #12:", pull, ""),
             on_gerrit: f.gerrit_opened(url=f"https://{host}/c/kite/+/12")}
    home.deliver(*mails.values())
    assert set(threads(home)) == set(mails)
    for name, mail in mails.items():
        assert home.text("mute", input=mail) == f"{name} is now muted.\n"
        home.sweep()
        assert home.visible() == [other for other in mails.values() if other != mail]
        home.run("unmute", name)


def test_a_link_without_a_project_needs_mail(home):
    assert "HOST/PROJECT#N" in home.run("mute", "https://review.example/12", status=64).err


def test_conditions(home):
    home.rules(*(f'when = {{ {when} }}; tags = "{tag}";' for tag, when in {
        "host": 'host = "*.example";', "lab": 'host = "LAB.example"; repo = "sky/*";',
        "hub": 'host = "github.com";', "full": 'repo = "forge.example/carol/kite";',
        "zoe": 'author = "zoe@users.example";', "bob": 'reviewer = ["Bob Stone", "bob"];',
        "src": 'reviewed_path = "src/*.c";', "here": 'path = "src/**";', "open": 'state = "open";',
        "push": 'event = "pushed"; source = "gerrit";'}.items()), settings=f.SETTINGS)
    mails = [f.gerrit_opened(), f.gerrit_comment("x", 1), f.gerrit_pushed(2, 2),
             f.gitea_review("x", [("src/a.c", "y")]), f.gitlab_opened(), m.comment("x")]
    home.deliver(*mails)
    assert tags(home, *mails) == [
        "host zoe bob src here open", "host zoe bob src open", "host zoe bob src here open push",
        "host full bob src here", "host lab open", "hub"]


@pytest.mark.parametrize("me, expected", [
    ("Zoë Reed", "author involved"), ("ZOE@users.example", "author involved"),
    ("Bob Stone", "involved"), ("cy@users.example", "actor involved"), ("Zoë", "")])
def test_me_by_name_or_address(home, me, expected):
    home.configure(f'{f.SETTINGS} me = "{me}"; rules = ({{ when = {{ author = "@me"; }};'
                   'tags = "author"; }, { when = { actor = "@me"; }; tags = "actor"; },'
                   '{ when = { involved = true; }; tags = "involved"; });')
    mail = f.gerrit_comment("x", actor="Cy Ash", footers=f"Gerrit-CC: {f.person('Cy Ash')}\n")
    assert home.filter(mail).get("Tags", "") == expected


def test_a_name_in_a_header_is_ascii(home):
    actor = home.filter(f.gerrit_opened())["Actor"]
    assert str(email.header.make_header(email.header.decode_header(actor))) == "Zoë Reed"


@pytest.mark.parametrize("layout, dirs", [
    ("maildir++", [".lab_example.sky_toys.kite.bob", ".review_example.unknown.kite.Bob_Stone"]),
    ("fs", ["lab.example/sky_toys/kite/bob", "review.example/unknown/kite/Bob_Stone"])])
def test_no_value_adds_a_folder_level(home, layout, dirs):
    home.configure(f'{f.SETTINGS} layout = "{layout}";'
                   'folder = "{host}/{owner}/{repo}/{actor}";')
    home.deliver(ONE_EACH["gitlab"], ONE_EACH["gerrit"])
    assert [stored.dir for stored in home.stored()] == dirs


@pytest.mark.parametrize("order", [1, -1])
def test_a_patch_set_supersedes_the_last_whoever_uploads_it(home, order):
    comment, last = f.gerrit_comment("Why?", 1), f.gerrit_pushed(4, 4)
    home.deliver(*[f.gerrit_opened(), comment, f.gerrit_pushed(2, 2),
                   f.gerrit_pushed(3, 3, actor="Bob Stone"), last][::order])
    assert home.visible() == sorted([comment, last])
    assert len(home.json("history", CHANGE)["revisions"]) == 4


@pytest.mark.parametrize("fields", [
    dict(footers="Gerrit-HasComments: Yes\n"), dict(content="I fixed it.\n\n" + f.commit()),
    dict(content=f.commit() + "\nI fixed it.\n"), dict(content="Tune it\n\nI fixed it."),
    dict(content=f.commit().replace("  git pull", "I fixed it.\n  git pull")),
    dict(content=f.commit(words="File a.c:\n\nPS1, Line 3: x\nDone"))])
def test_a_patch_set_that_may_hold_a_comment_stays(home, fields):
    mails = [f.gerrit_pushed(2, 2, **fields), f.gerrit_pushed(3, 3)]
    home.deliver(f.gerrit_opened(), *mails)
    assert home.visible() == sorted(mails)


@pytest.mark.parametrize("order", [1, -1])
def test_a_robots_result_outdates_its_start_but_no_comment_on_code(home, order):
    home.rules('when = { bot = true; }; keep = "latest";', settings=f.SETTINGS)
    stay = [f.gerrit_comment("Build Failed", 9, "Verified-1", actor="Jenkins"),
            f.gerrit_comment(at=2, inline=[("a.c", "Too long.")], actor="Jenkins"),
            f.gerrit_comment("Same.", 3), f.gerrit_comment("Same.", 3),
            f.gerrit_comment("Same.", 4),
            f.gitlab_comment("Too long.", 1, 4, "a.c", actor="jenkins"),
            f.gitlab_comment("Passed.", 2, 10, actor="jenkins")]
    go = [f.gerrit_comment("Build Started", 1, actor="Jenkins"),
          f.gitlab_comment("Started.", 1, 9, actor="jenkins")]
    home.deliver(*(go + stay)[::order])
    assert home.visible() == sorted(stay)


def through_a_list(mail):
    head, body = mail.split(b"\n\n", 1)
    head = head.replace(b"Subject: ", b"Subject: [Kite-devel] ").replace(b"Reply-To:", b"X-Was:")
    head = head.replace(b' (Code Review)"', b' \\(Code Review\\) via Kite-devel"')
    head = head.replace(b')" <', b') via Kite-devel" <')
    for robot in (b"gerrit@review", b"gitea@forge", b"gitlab@lab"):
        head = head.replace(robot, b"kite-devel@lists")
    return b"List-Id: <kite-devel.lists.example>\n" + head + b"\n\n" + body + b"\n____\nThe list\n"


@pytest.mark.parametrize("mail", [
    *ONE_EACH.values(), f.gerrit_opened(asks=["Bob Stone"]), f.gerrit_merged(),
    f.gerrit_opened(asks=["Cy Ash"], actor="Bob Stone"), f.gitea("/close/1", "x"),
    f.gitlab_opened()], ids=lambda mail: "")
def test_mail_that_also_comes_through_a_list_shows_once(home, mail):
    home.deliver(mail, through_a_list(mail))
    assert home.visible() == [mail] and home.find(through_a_list(mail)).dir == FOLDED


REWRITTEN = [f.gerrit_opened(), f.gerrit_merged(1), f.gitea("", "See https://example.org/a."),
             f.gerrit_comment("@cy?", inline=[("a.c", "x")]), f.gitea_review("x", [("a.c", "y")]),
             f.gitlab_opened(), f.gitlab_comment("@cy?", path="a.c"), f.gitlab(None, GITLAB_REVIEW),
             f.gitlab(None, "Merge request !2 was merged\n\nMerge request URL: URL")]


@pytest.mark.parametrize("name", g.REWRITES)
def test_a_gateway_makes_no_difference(home, name):
    rewritten = [g.REWRITES[name](mail) for mail in REWRITTEN]
    assert list(map(home.notice, rewritten)) == list(map(home.notice, REWRITTEN))
    home.place(*REWRITTEN)
    home.sweep()
    home.deliver(*rewritten)
    assert home.visible() == sorted(REWRITTEN)


def test_html_alone_is_filed_and_shown(home):
    mails = [g.html_only(mail) for mail in REWRITTEN + [f.gerrit_pushed(2, 2)]]
    home.deliver(*mails)
    assert {(stored.dir, stored.flags) for stored in home.stored()} == {(".GitBox.kite", "")}
    assert {name: thread["state"] for name, thread in threads(home).items()} \
        == {CHANGE: "merged", PULL: "open", REQUEST: "merged"}


def test_a_comment_that_also_comes_as_a_mention_shows_once(home):
    home.deliver(f.gitea_comment("@me?"), f.gitea_comment("*@bob* mentioned you:\n\n@me?"))
    assert len(home.visible()) == 1


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("way", ["deliver", "sweep"])
def test_a_mention_within_a_review_shows_once(home, order, way):
    def mention(words, at, id, actor="bob"):
        return f.gitea_comment(f"*@{actor}* mentioned you:\n\n{words}", at, id, actor=actor)
    words = "Look, @me ( https://forge.example/me )."
    stay = [f.gitea_review("Two.", [("a.c", "Look, @me ( /me )."), ("a.c", "No.")], 100, 8),
            mention(words, 0, 2), mention(words, 100, 9), mention(words, 100, 5, "cy"),
            mention(words + " Now.", 100, 4), f.gitea_comment("No.", 100, 6)]
    arrive = home.deliver if way == "deliver" else home.place
    arrive(*[mention(words, 99, 7), *stay][::order])
    for _ in range(2):
        assert way == "sweep" or home.visible() == sorted(stay)
        home.sweep()
        assert home.visible() == sorted(stay)


def test_no_reply_key_is_kept_or_shown(home):
    home.configure(f.SETTINGS + 'log = "~/log"; me = "alice";')
    quoted = (f"On Monday <incoming+{f.KEY}@lab.example> wrote, <lab+{f.KEY}-unsubscribe@x>:\n"
              f"> https://lab.example/-/sent_notifications/{f.KEY}/unsubscribe <reply-{f.KEY}@x>")
    mails = [f.gitlab_opened(quoted), f.gitlab_comment(quoted), f.gitea_comment(quoted),
             f.gitlab(None, GITLAB_REVIEW), f.gitlab_comment("x", id=9).replace(b"-- \n", b"")]
    home.deliver(*mails)
    commands = [["threads"], ["stats"], ["tags"], ["history", REQUEST], ["sweep", "--dry-run"],
                ["status"], ["show", REQUEST], ["show", PULL]]
    shown = [home.run(*command, *json).stdout for command in commands for json in ([], ["--json"])]
    shown += [home.run(command, *json, input=mail).stdout for mail in mails
              for command in ("explain", "history") for json in ([], ["--json"])]
    shown += [quopri.decodestring(home.run("digest", "--stdout").stdout)]
    shown += [str(stored.headers).encode() for stored in home.stored()]
    kept = [path.read_bytes() for path in [home.path / "log", *home.ledger.parent.iterdir()]]
    assert b"On Monday" in b"".join(shown) and b"On Monday" in b"".join(kept)
    assert f.KEY[:12].encode() not in b"".join(shown + kept)


def test_init_takes_sources_and_forges(new_home):
    home = new_home()
    assert "`forges`" in home.text("init", "--me", "me", "--sources", "gitbox,gitlab")
    home = new_home()
    assert "`forges`" not in home.text("init", "--me", "me,Zoë Reed,zoe@users.example", "--sources",
                                       "gerrit,gitea", "--forges", "https://Review.example:8080/r")
    home.run("check")
    assert home.filter(f.gerrit_comment("x"))["Folder"] == "GitBox.Mine"
