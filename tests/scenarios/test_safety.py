"""What keeps a mistake in the rules from going unnoticed."""
import pytest

from support.home import FOLDED, added_headers
from support.mails import comment, github, opened, ordinary
from support.terminal import in_terminal

FIRST, EDIT = comment("one"), comment("two", 1)
MANY = [comment(f"text {n}", n, n, number=n % 3 + 1) for n in range(1, 13)]


def matches(home, **options):
    rules = home.json("check", "--matches", **options)["matches"]["rules"]
    return {rule["name"]: rule for rule in rules}


def test_matches_are_counted_and_nothing_changes(home):
    home.rules('name = "class"; when = { title = "[Tuning]"; }; folder = "A";',
               'name = "typo"; when = { actor = "alcie"; };',
               'name = "some"; when = { number = 1; }; folder = "B"; stop = true;',
               'name = "late"; when = { author = "alice"; };', 'name = "rest"; seen = true;')
    home.place(*MANY, ordinary(), comment("text 1", 50, 1, number=2), opened(number=2, at=99))
    home.place(opened(number=9), dir=".Trash")
    before = home.snapshot()
    rules, text = matches(home), home.text("check", "--matches")
    assert home.snapshot() == before
    assert [(r["matched"], r["tried"], r["nearly_all"]) for r in rules.values()] == [
        (13, 13, True), (0, 13, False), (4, 13, False), (5, 9, False), (9, 9, False)]
    assert [e["thread"] for e in rules["class"]["examples"]] == ["apache/kite#2", "apache/kite#1"]
    assert "\\\\[" in rules["class"]["remarks"][1] and rules["rest"]["remarks"] == []
    assert rules["typo"]["remarks"] == ["It matches nothing."]
    assert "folder never wins" in rules["some"]["remarks"][0]
    assert "class: matches 13 of 14 (1 not tried)\n  Note:  It matches nearly all" in text
    screen = in_terminal(home, "check", "--matches", env={"NO_COLOR": "1"})
    assert max(map(len, screen.splitlines()[2:])) <= 80


def test_matches_include_what_is_folded_or_filed_by_hand(home):
    home.rules('name = "all";', 'name = "old"; when = { verdict = "stale"; };')
    home.deliver(FIRST, EDIT, comment("zero", -1), MANY[0])
    home.find(MANY[0]).move(home, ".Kept")
    home.sweep()
    assert [rule["matched"] for rule in matches(home).values()] == [3, 1]


def test_matches_agree_with_a_sweep(home):
    home.rules('name = "r"; when = { participant = "bob"; }; flag = true;')
    home.place(*MANY, comment("late", 99, 99, "bob", number=2))
    counted = matches(home)["r"]["matched"]
    home.sweep()
    assert counted == sum("F" in stored.flags for stored in home.stored()) == 5


def test_matches_without_a_mailbox_or_with_a_failing_test(home):
    home.rules('name = "r";', settings="tests = ({ expect = { seen = true; }; });")
    assert "is not a Maildir" in home.run("check", "--matches", status=78).err
    home.place(opened())
    assert matches(home, status=78)["r"]["matched"] == 1
    home.rules()
    home.run("check", "--matches", "--maildir", home.path / "none", status=66)
    assert home.json("check")["matches"] is None


@pytest.mark.parametrize("first, second, warns", [
    ('folder = "A";', 'when = { bot = true; };', True),
    ('when = { repo = "ki*"; }; folder = "A";', 'when = { repo = "apache/kite"; };', True),
    ('when = { actor = "Bob"; }; folder = "A";', 'when = { actor = "bob"; bot = false; };', True),
    ('unless = { bot = true; }; folder = "A";', "unless = { bot = true; };", True),
    ('unless = { bot = true; }; folder = "A";', "", False),
    ('when = { repo = "a*"; }; folder = "A";', 'when = { repo = "apache/kite"; };', False),
    ('when = { actor = "*e"; }; folder = "A";', 'when = { actor = "@me"; };', False),
    ('when = { repo = "a"; }; folder = "A";', 'when = { repo = ["a", "b"]; };', False),
    ('folder = "A";', 'when = { verdict = "stale"; };', False), ("seen = true;", "", False)])
def test_a_folder_that_never_wins(home, first, second, warns):
    home.rules(first, second + ' folder = "B";')
    assert ('folder that never wins: rule "line 4"' in home.run("check").err) == warns


@pytest.mark.parametrize("rule, source", [
    ('when = { label = "bug"; };', "github"), ('unless = { reason = "mention"; };', "github"),
    ('when = { event = "approved"; };', "github"), ('when = { source = "jira"; };', "jira"),
    ('when = ({ bot = true; }, { event = "review_requested"; });', "github")])
def test_a_condition_that_needs_a_source(home, rule, source):
    home.rules(rule, 'when = { event = ["merged", "approved"]; };')
    (warning,) = home.json("check")["warnings"]
    assert ':4: warning: rule "line 4"' in warning and f'needs "{source}"' in warning
    home.rules(rule, settings=f'sources = ["gitbox", "{source}"];')
    assert home.json("check")["warnings"] == []


@pytest.mark.parametrize("settings, mail, rule, setting, words", [
    ("", opened(), "first", None, 'A (by rule "first")'),
    ('folder = "F";', comment("x"), None, "folder", "F (by the setting `folder`)"),
    ("", comment("x"), None, None, "GitBox/kite (by default;"),
    ("", opened(actor="bob"), None, "folded", "GitBox/Folded (by the setting `folded`)")])
def test_explain_says_whose_folder_won(home, settings, mail, rule, setting, words):
    home.rules('name = "first"; when = { event = "opened"; }; folder = "A";',
               'name = "second"; when = { event = "opened"; }; folder = "B";',
               'when = { actor = "bob"; }; fold = true;', settings=settings)
    report, text = home.json("explain", input=mail), home.text("explain", input=mail)
    outcome = report["outcome"]
    assert (outcome["folder_rule"], outcome["folder_setting"]) == (rule, setting)
    assert f"Folder    {words}" in text
    lost = report["notice"]["event"] == "opened"
    assert [rule["folder_lost"] for rule in report["rules"]] == [False, lost, False]
    assert ("second: matches, but an earlier rule's folder wins" in text) == lost


@pytest.mark.parametrize("config", [
    "rules = (", 'folder = "Été\\n{' + "x" * 2000 + '";', 'trust = ({ From = "("; });', None])
def test_a_broken_configuration_marks_notices_alone(home, config):
    if config:
        home.configure(config)
    named = [] if config else ["-c", home.path / "missing"]
    mail = comment("x")
    line, rest = home.run("filter", *named, input=mail).stdout.split(b"\n", 1)
    assert line.startswith(b"X-GitBox-Warning: not sorted: ") and rest == mail
    assert line.decode("ascii").isprintable() and len(line) <= 998
    for other in ordinary(), github("/c1", "x"):
        assert home.run("filter", *named, input=other).stdout == other
        home.run("deliver", *named, "--maildir", home.maildir, input=other)
        assert home.find(other).data == other
    assert not home.ledger.exists()


def test_a_warned_notice_is_sorted_once_the_configuration_is_mended(home):
    home.configure('sources = ["gitbox", "github"]; typo = 1;')
    assert list(added_headers(home.run("filter", input=github("/c1", "x")).stdout)) == ["Warning"]
    for mail in FIRST, EDIT:
        home.run("deliver", "--maildir", home.maildir, input=mail)
    home.configure("")
    home.sweep()
    assert home.find(FIRST).dir == FOLDED
    assert "Warning" not in home.filter(home.find(EDIT).data)


@pytest.mark.parametrize("name", [
    "dev@kite.apache.org", "dev.kite.apache.org", "K <dev@kite.apache.org>", "*@kite.apache.org"])
def test_a_list_by_its_address(home, name):
    home.rules(f'when = {{ list = "{name}"; }}; tags = "a";',
               'when = { list = "user@kite.apache.org"; }; tags = "b";',
               settings='tests = ({ notice = { list = "dev@kite.apache.org"; };'
                        'expect = { tags = "a"; }; });')
    home.run("check")
    assert home.filter(comment("x"))["Tags"] == "a"
