"""What our own later work makes of an undo, a mute, a host's failure, and a podling's name."""
import os

import pytest

from support.home import FOLDED
from support.mails import comment, ended, mbox, opened, review

KITE = ".GitBox.kite"
FIRST, EDIT = comment("one"), comment("two", 1)
MENTION = comment("@me why?", 50, id=150, actor="bob")
MINE = 'when = { involved = true; }; folder = "Mine"; tags = ["mine"];'
SETTINGS = 'folder = "GitBox/{repo}"; refile = true; keywords = true; mute_folder = "Mute";'
SINCE = ("--since", "2020-01-01")


def where(home, *mails):
    return [(stored.dir, stored.flags) for stored in map(home.find, mails)]


def turns(home):
    return [card["thread"] for card in home.json("status", *SINCE)["your_turn"]]


@pytest.mark.parametrize("way", ["deliver", "import", "sweep --new --refile"])
def test_what_is_undone_stays_so_until_a_full_sweep(home, way):
    home.rules(MINE, settings=SETTINGS)
    home.place(FIRST, EDIT)
    home.sweep("--refile")
    home.sweep("--undo")
    home.arrive(way, MENTION)
    assert where(home, FIRST, EDIT) == [("", "")] * 2
    home.sweep("--refile")
    assert [dir for dir, _ in where(home, FIRST, EDIT)] == [FOLDED, ".Mine"]


def test_a_later_edit_still_retires_what_was_restored(home):
    home.rules(settings=SETTINGS)
    home.place(FIRST)
    home.sweep("--refile")
    home.sweep("--undo")
    home.deliver(EDIT)
    assert home.visible() == [EDIT]


def test_undo_follows_what_we_have_refiled_since(home):
    home.rules(MINE, settings=SETTINGS)
    home.place(FIRST)
    before = home.find(FIRST).path
    home.sweep("--refile")
    home.deliver(MENTION)
    assert where(home, FIRST) == [(".Mine", "a")]
    assert home.sweep("--undo")["skipped"] == 0 and home.find(FIRST).path == before


def test_the_commands_mute_and_unmute_act_at_once(home):
    home.rules(settings=SETTINGS)
    home.deliver(FIRST)
    home.run("mute", "kite#7")
    assert where(home, FIRST) == [(FOLDED, "S")]
    home.run("unmute", "kite#7")
    assert where(home, FIRST) == [(KITE, "")]


@pytest.mark.parametrize("way", ["deliver", "import", "sweep --new --refile"])
@pytest.mark.parametrize("by_folder", [True, False])
def test_other_ways_to_mute_act_with_the_next_mail(home, way, by_folder):
    marker = comment("marker", 2, id=101)
    home.rules(settings=SETTINGS)
    home.deliver(FIRST, marker)
    for id, mutes in enumerate([True, False], 102):
        if by_folder:
            home.find(marker).move(home, ".Mute" if mutes else KITE)
        else:
            (home.config.parent / "threads").write_text("mute kite#7\n" * mutes)
        home.arrive(way, comment("next", id, id=id))
        assert where(home, FIRST) == [(FOLDED, "S") if mutes else (KITE, "")]


def host(home, mail):
    """Stores what `filter` writes, where it says."""
    output = home.run("filter", input=mail).stdout
    home.place(output, dir=FOLDED if b"X-GitBox-Folder: GitBox.Folded" in output else "")


def test_filter_looks_for_the_cover_where_the_host_uses_the_maildir(home):
    stored, again = comment("stored", id=5), comment("one", 1)
    host(home, stored)
    home.filter(FIRST)  # and the host bounces it
    host(home, again)
    host(home, comment("stored", 1, id=5))
    assert home.visible() == sorted([stored, again])


def test_a_sweep_brings_back_a_repeat_whose_cover_never_came(home):
    again = comment("one", 1)
    home.filter(FIRST)
    host(home, again)
    assert home.visible() == []
    home.sweep("--new")
    assert home.visible() == [again]


def test_a_tag_that_the_rules_no_longer_give_is_taken_off(home):
    home.rules('tags = ["old", "both"];')
    home.deliver(FIRST)
    home.rules('tags = ["both"];')
    home.sweep()
    assert home.text("tags").startswith("+both -old -- ")
    home.rules('tags = ["old"];')
    home.sweep()
    assert home.text("tags").startswith("+old -both -- ")


def test_retiring_marks_no_unread_namesake_as_read(home):
    first = review("first", message_id="x@x")
    home.deliver(first, review(["second", "extra"], message_id="x@x"), review("third", 5))
    assert where(home, first) == [(FOLDED, "")]


@pytest.mark.parametrize("sweeps", [True, False])
def test_explain_retires_nothing_that_the_reader_has_moved(home, sweeps):
    home.deliver(FIRST)
    assert len(home.json("explain", input=EDIT)["outcome"]["retires"]) == 1
    home.find(FIRST).move(home, ".Archive")
    if sweeps:
        home.sweep()
    assert home.json("explain", input=EDIT)["outcome"]["retires"] == []


def test_older_mail_does_not_renew_a_turn_that_is_done(home):
    home.rules()
    home.deliver(MENTION)
    home.run("done", "kite#7")
    home.run("import", input=mbox([comment("@me and why?", 10, actor="bob")]))
    assert turns(home) == []
    synced = comment("@me and when?", 11, id=3, actor="cy")
    home.place(synced)
    os.utime(home.find(synced).path, (1700000011, 1700000011))
    assert turns(home) == []
    home.run("import", input=mbox([comment("@me and now?", 10**6, id=4, actor="bob")]))
    assert len(turns(home)) == 1


PODLING = {"repo": "incubator-kite", "subject": "[PR] Another [incubator-kite]"}


@pytest.mark.parametrize("way", ["deliver", "import", "import --learn", "sweep"])
@pytest.mark.parametrize("podling_at", [-100, 100])
def test_a_podlings_thread_is_its_own_if_its_opening_differs(home, way, podling_at):
    home.rules()
    podling = [opened(at=podling_at, actor="carol", **PODLING), ended(at=podling_at + 1, **PODLING)]
    graduate = [opened(actor="me"), MENTION]
    mails = podling + graduate if podling_at < 0 else graduate + podling
    if way == "import --learn":
        home.run("import", "--learn", input=mbox(mails))
    else:
        home.arrive(way, *mails)
    assert {(row["thread"], row["author"], row["state"], row["title"])
            for row in home.json("threads")} == {
        ("apache/kite#7", "me", "open", "Tune it"),
        ("apache/incubator-kite#7", "carol", "merged", "Another")}
    assert turns(home) == ["apache/kite#7"]


def test_parted_threads_are_named_and_muted_apart(home):
    graduates, podlings = comment("a", 5, id=1), comment("b", 5, id=2, **PODLING)
    home.deliver(opened(), opened(at=1, actor="carol", **PODLING))
    home.run("mute", "incubator-kite#7")
    home.deliver(graduates, podlings)
    assert [dir for dir, _ in where(home, graduates, podlings)] == [KITE, FOLDED]
    assert "Another" in home.text("show", "incubator-kite#7")
    home.run("unmute", "incubator-kite#7")
    assert home.json("mute", "--list") == []


@pytest.mark.parametrize("differs", [{"actor": "carol"}, {"subject": PODLING["subject"]}])
def test_one_difference_parts_nothing(home, differs):
    home.deliver(opened(repo="incubator-kite", **differs), opened(at=100))
    assert len(home.json("threads")) == 1
