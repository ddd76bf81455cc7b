import itertools

import pytest

from support.home import FOLDED
from support.mails import comment, ended, opened, removal, review

SUBJECT = review(["Ask @Me and @apache/team", "déjà vu"], actor="Bob", path="src/net/io.c")


@pytest.mark.parametrize("when, holds", [
    ('repo = "kite"', True), ('repo = "Apache/incubator-Kite"', True), ('repo = "ki*"', True),
    ('repo = "other/kite"', False), ('repo = ("a", "kite")', True), ('repo = "kit"', False),
    ('list = "dev.kite.apache.org"', True), ('list = "issues.*"', False),
    ("number = [1, 7]", True), ("number = 8", False), ('type = "pr"', True),
    ('type = "issue"', False), ('event = "review"', True), ('event = "comment"', False),
    ('verdict = "new"', True), ('verdict = "revised"', False), ('source = "gitbox"', True),
    ('source = "jira"', False), ('actor = "bob"', True), ('actor = "[b]ob"', False),
    ('actor = "@bob"', True), ("bot = false", True), ("bot = true", False),
    ('mentions = "@me"', True), ('mentions = "apache/team"', True), ('mentions = "apache"', False),
    ('path = "src/**"', True), ('path = "**/io.c"', True), ('path = "src/**/net/*.c"', True),
    ('path = "src/*.c"', False), ('path = "src/net/io_c"', False), ('title = "^tune IT$"', True),
    ('title = "(?-i)tune"', False), ('text = "\\\\bDÉJÀ\\\\b"', True), ('text = "added"', False),
    ('repo = "kite"; number = 8', False), ('author = "*"', False), ('state = "open"', False),
    ('idle = "14d"', True), ('idle = "9999w"', False)])
def test_conditions(home, when, holds):
    home.rules(f'when = {{ {when}; }}; tags = "a";', f'unless = {{ {when}; }}; tags = "b";')
    assert home.filter(SUBJECT)["Tags"] == ("a" if holds else "b")


HISTORY = [opened(), review("mine", 1, 201, "alice", path="a.c"), review("x", 2, path="docs/b.md"),
           comment("cc @me", 3, 101, "ci[bot]"), ended("closed", 4), opened(at=5),
           removal("@me", 6, actor="dave")]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("when, holds", [
    ('author = "alice"', True), ('author = "bob"', False), ('reviewer = "bob"', True),
    ('reviewer = "alice"', False), ('reviewer = "erin"', False), ('participant = "erin"', True),
    ('participant = "alice"', True), ('participant = ["carol", "dave"]', False),
    ('reviewed_path = "docs/*"', True), ('reviewed_path = "b.md"', False),
    ("involved = true", False), ('state = "open"', True), ('state = "closed"', False)])
def test_conditions_that_remember(home, order, when, holds):
    home.rules(f'when = {{ {when}; }}; tags = "a";')
    home.deliver(*HISTORY[::order])
    assert ("Tags" in home.filter(comment("now", 9, 999, "erin"))) == holds


@pytest.mark.parametrize("earlier",
                         [opened(actor="me"), comment("hi @me"), review("x", actor="me")])
def test_involved(home, earlier):
    home.rules('when = { involved = true; }; tags = "mine";')
    assert "Tags" in home.filter(earlier)
    assert "Tags" in home.filter(comment("later", 9, 999, "erin"))
    assert "Tags" not in home.filter(comment("elsewhere", number=8))


@pytest.mark.parametrize("actor, bot", [
    ("x[bot]", True), ("hadoop-yetus", True), ("copilot", True), ("my-ci", True), ("abbot", False)])
def test_robots(home, actor, bot):
    home.rules('when = { bot = true; }; tags = "a";', settings='bots = ["my-*"];')
    assert ("Tags" in home.filter(comment("x", actor=actor))) == bot


def test_actions_add_up_until_a_stop(home):
    home.rules('when = ({ number = 1; }, { number = 7; }); folder = "A"; tags = ["a", "b"];',
               'folder = "B"; tags = ["b", "c"]; seen = true; stop = true;', "flag = true;")
    home.deliver(SUBJECT)
    stored = home.find(SUBJECT)
    assert (stored.dir, stored.flags, stored.headers["Tags"]) == (".A", "S", "a b c")


def test_fold_beats_a_folder(home):
    home.rules('folder = "A";', "fold = true;")
    assert home.filter(SUBJECT)["Folder"] == "GitBox.Folded"


def test_repeats_meet_only_groups_that_name_a_verdict(home):
    home.rules('folder = "All"; tags = "all";',
               'when = ({ repo = "kite"; }, { verdict = "removed"; }); folder = "Gone";')
    results = [home.filter(mail) for mail in (comment("a"), comment("a", 1), removal("a", 2))]
    assert [(r["Folder"], r.get("Tags"), r.get("Flags")) for r in results] == [
        ("All", "all", None), ("GitBox.Folded", None, "\\Seen"), ("Gone", None, None)]


def test_an_alias_joins_what_came_before_it(home):
    old, new = comment("a", 1, repo="old"), comment("b", 2, repo="kite")
    home.deliver(opened(repo="old", actor="me"), old)
    home.rules('when = { author = "@me"; repo = "old"; }; tags = "{repo}";',
               settings='aliases = ({ from = "apache/old"; to = "mid"; },'
                        ' { from = "mid"; to = "apache/kite"; });')
    home.deliver(new)
    assert (home.find(old).dir, home.find(new).headers["Tags"]) == (FOLDED, "kite")
    assert [(t["thread"], t["mails"]) for t in home.json("threads")] == [("apache/kite#7", 3)]


REPORTS = [comment(f"report {n}", 9 - n, id=n, actor="ci[bot]") for n in (9, 10, 11)]


@pytest.mark.parametrize("order", itertools.permutations(range(3)))
def test_keep_latest_goes_by_id(home, order):
    home.rules('when = { bot = true; }; keep = "latest";')
    others = [comment("x", id=1), comment("y", id=2), comment("x", id=3, actor="other[bot]"),
              comment("x", id=4, actor="ci[bot]", number=8), review("x", id=5, actor="ci[bot]"),
              opened(actor="ci[bot]")]
    home.deliver(*others, *(REPORTS[n] for n in order))
    assert home.visible() == sorted(others + REPORTS[-1:])


@pytest.mark.parametrize("key", ["when", "unless"])
@pytest.mark.parametrize("text", ["a" * 60 + "!", ("a" * 16 + "!") * 5000], ids=["deep", "wide"])
def test_a_runaway_pattern_costs_only_its_rule(home, key, text):
    home.rules(f'name = "slow"; {key} = {{ text = "(a+)+$"; }}; fold = true;', 'tags = "next";')
    result = home.run("deliver", input=comment(text))
    assert '"slow"' in result.err and "match limit" in result.err
    assert [(s.dir, s.headers["Tags"]) for s in home.stored()] == [(".GitBox.kite", "next")]


@pytest.mark.parametrize("headers, trusted", [
    ("Authentication-Results: mx.example.org;\n dkim=pass\n", True), ("", False),
    ("Authentication-Results: mx.example.org; dkim=fail\n"
     "Authentication-Results: mx.example.org; dkim=pass\n", False),
    ("List-Id: <other>\nAuthentication-Results: mx.example.org; dkim=pass\n", False),
    ("X-Local: yes\n", True)])
def test_trust(home, headers, trusted):
    home.configure('trust = ({ List-Id = "kite"; Authentication-Results = "^mx.*dkim=pass"; },'
                   ' { X-Local = "yes"; });')
    assert bool(home.filter(comment("x", headers=headers))) == trusted


@pytest.mark.parametrize("arguments, input", [
    (["kite#7"], b""), (["https://github.com/apache/incubator-kite/pull/7/files#r1"], b""),
    ([], opened())])
def test_mute(home, arguments, input):
    home.rules()
    home.run("mute", *arguments, input=input)
    assert (home.config.parent / "threads").read_text() == "mute apache/kite#7\n"
    shown = [comment("@me?", id=1), comment("x", id=2, number=8)]
    home.deliver(*shown, comment("x", id=3), comment("@me", id=4, actor="ci[bot]"))
    home.run("unmute", *arguments, input=input)
    shown.append(comment("x", id=5))
    home.deliver(shown[-1])
    assert home.visible() == sorted(shown)


def test_follow_replaces_mute_and_keeps_the_rest_of_the_file(home):
    home.rules('when = { involved = true; }; tags = "mine";')
    marks = home.config.parent / "threads"
    marks.write_bytes(b"\xef\xbb\xbf# noisy\r\n\r\n  Mute Kite#7 \r\nmute kite#8 # why")
    assert home.filter(comment("x", number=8))["Folder"] == "GitBox.Folded"
    home.run("follow", "kite#7")
    assert marks.read_bytes() == b"# noisy\r\n\r\nmute kite#8 # why\nfollow apache/kite#7\n"
    assert home.filter(comment("x"))["Tags"] == "mine"
    assert "was not muted" in home.text("unmute", "kite#7")
    home.run("unfollow", "kite#7")
    assert "Tags" not in home.filter(comment("x", id=2))


def test_a_bad_line_among_the_marks_is_named(home):
    home.rules()
    (home.config.parent / "threads").write_text("mute kite#8\nmute kite 7\n")
    assert "threads:2:" in home.run("deliver", input=SUBJECT).err
    assert "threads:2:" in home.run("check", status=78).err
    assert home.visible() == [SUBJECT]
    home.run("mute", "kite", status=64)


def test_the_log(home):
    home.rules('name = "a"; folder = "A/B";', 'name = "b";', settings='log = "~/logs/gitbox";')
    home.deliver(comment("x", message_id="a@x"))
    home.filter(comment("x", 1, message_id="b@x"))
    lines = [line.split("\t") for line in (home.path / "logs/gitbox").read_text().splitlines()]
    assert [line[1:] for line in lines] == [
        ["<a@x>", "apache/kite#7", "new", "a, b", "A/B"],
        ["<b@x>", "apache/kite#7", "duplicate", "-", "GitBox/Folded"]]
    assert lines[0][0].endswith("Z")
