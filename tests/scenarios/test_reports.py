"""keep = "latest" keeps the latest report of each kind."""
import pytest

from support.home import FOLDED
from support.mails import comment

WAYS = ["deliver", "import", "sweep", "sweep --new"]
ACTIONS = "github-actions[bot]"


def reports(actor, *texts):
    return [comment(text, id, id=id, actor=actor) for id, text in enumerate(texts, 1)]


def yetus(vote, job):
    return f"**{vote} overall**\n| Docker | https://ci.example/job/PR-7/1/artifact/{job}/D |"


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("mails, shown", [
    (reports("ci[bot]", "It failed.", "All is well."), [1]),
    (reports(ACTIONS, "The licence check failed.", "The preview is ready."), [0, 1]),
    (reports(ACTIONS, "3 tests ran for @ann", "Preview", "12 tests ran for @bo"), [1, 2]),
    (reports(ACTIONS, "<!-- lint -->\nIt failed.", "<!-- lint -->\nAll is well."), [1]),
    (reports(ACTIONS, "<!-- lint -->\nResults", "<!-- tests -->\nResults"), [0, 1]),
    (reports("Apache-HBase", yetus("-1", "general"), yetus("+1", "jdk11"), yetus("+1", "general")),
     [1, 2]),
    (reports("ci[bot]", "@me it failed.", "All is well."), [0, 1]),
    (reports("ci[bot]", "@me run 1 failed.", "@me run 2 failed."), [1]),
], ids=["one job", "shared login", "like first lines", "one marker", "two markers", "named jobs",
        "a mention", "a like mention"])
@pytest.mark.parametrize("backwards", [False, True])
def test_kinds(home, way, mails, shown, backwards):
    home.rules('keep = "latest";')
    home.arrive(way, *(mails[::-1] if backwards else mails))
    assert home.visible() == sorted(mails[i] for i in shown)
    assert home.sweep()["moves"] == 0


def test_a_mention_that_has_been_read_is_outdated(home):
    home.rules('keep = "latest";')
    mention, second, third = reports("ci[bot]", "@me it failed.", "All is well.", "Still well.")
    home.deliver(mention, second)
    home.find(mention).rename("S")
    home.deliver(third)
    assert home.visible() == [third]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("knows_first", [True, False])
def test_a_fresh_edit_is_the_newest(home, way, knows_first):
    home.rules('keep = "latest";')
    edit = comment("It failed after all.", 9, id=1, actor="ci[bot]", verb="edited a comment on")
    for mail in [*reports("ci[bot]", "Running.", "Running.")[not knows_first:], edit]:
        home.arrive(way, mail)
    assert home.visible() == [edit] and home.sweep()["moves"] == 0
    later = comment("Fixed.", 10, id=3, actor="ci[bot]")
    home.arrive(way, later)
    assert home.visible() == [later]


def test_a_keep_for_the_latest_alone_outlasts_its_archiving(home):
    home.rules('when = { text = "two"; }; keep = "latest";')
    first, second = reports("ci[bot]", "one", "two")
    home.deliver(first, second)
    home.find(second).move(home, ".Archive")
    home.sweep()
    assert home.find(first).dir == FOLDED
