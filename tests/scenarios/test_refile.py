"""The settings `refile` and `mute_folder`, and the condition `turn`."""
import pytest

from support.home import FOLDED
from support.mails import comment, ended, mbox, opened, ordinary

KITE, DONE, MUTE, TURN = ".GitBox.kite", ".Done", ".Mute", ".Turn"
ARCHIVE = 'when = { state = "merged"; }; folder = "Done";'
REFILE, MUTING = "refile = true;", 'mute_folder = "Mute";'


def dirs(home, *mails):
    return [home.find(mail).dir for mail in mails]


WAYS = ["deliver", "import", "sweep --new --refile"]


@pytest.mark.parametrize("second", WAYS)
@pytest.mark.parametrize("first", WAYS)
def test_a_merge_takes_its_thread_along_but_not_what_the_reader_has_moved(home, first, second):
    home.rules(ARCHIVE, 'tags = "t";',
               settings=REFILE + 'folder = "GitBox/{repo}"; keywords = true;')
    mails = [opened(), comment("a", 1, 1), comment("b", 2, 1), comment("c", 3, 2),
             comment("d", 4, 3), comment("e", 5, 4, number=8)]
    home.arrive(first, *mails)
    home.find(mails[2]).rename("RSa")
    home.find(mails[3]).move(home, ".Keep")
    home.find(mails[4]).rename("T")
    home.arrive(second, merge := ended(at=6))
    assert dirs(home, *mails, merge) == [DONE, FOLDED, DONE, ".Keep", KITE, KITE, DONE]
    assert home.find(mails[2]).flags == "RSa"
    assert home.sweep("--refile")["moves"] == 0


def test_it_is_off_by_default(home):
    home.rules(ARCHIVE)
    home.deliver(first := opened(), merge := ended(at=1))
    assert dirs(home, first, merge) == [KITE, DONE]


def test_mail_that_the_host_has_filed_follows_too(home):
    home.rules(ARCHIVE, settings=REFILE + 'folder = "GitBox/{repo}";')
    home.place(home.run("filter", input=(first := opened())).stdout, dir=KITE)
    home.deliver(ended(at=1))
    assert dirs(home, first) == [DONE]


def test_the_summary_of_an_import_says_where_the_mail_ends_up(home):
    home.rules(ARCHIVE, settings=REFILE)
    summary = home.json("import", input=mbox([opened(), opened(number=8), ended(at=1)]))
    assert {name: n for name, n in summary["filed"].items() if n} == {"Done": 2, "GitBox/kite": 1}


def test_a_thread_that_becomes_mine_is_unfolded(home):
    home.rules("when = { involved = false; }; fold = true;", settings=REFILE)
    home.deliver(first := opened())
    assert dirs(home, first) == [FOLDED]
    home.deliver(comment("@me", 1))
    assert (home.find(first).dir, home.find(first).flags) == (KITE, "")


def test_a_folder_of_turns_fills_and_empties(home):
    home.rules('when = { turn = true; }; folder = "Turn";', settings=REFILE)
    mails = [opened(), comment("@me", 1, 1), comment("Yes.", 2, 2, "me"), comment("And?", 3, 3)]
    for count, expected in enumerate([KITE, TURN, KITE, TURN], 1):
        home.deliver(mails[count - 1])
        assert dirs(home, *mails[:count]) == [expected] * count
    home.run("done", "kite#7")
    assert dirs(home, *mails) == [KITE] * 4
    home.run("done", "--undo", "kite#7")
    assert dirs(home, *mails) == [TURN] * 4


@pytest.mark.parametrize("rule", [ARCHIVE, 'when = { state = "merged"; }; tags = "done";'])
def test_mail_that_was_first_seen_in_the_readers_own_folder_stays(home, rule):
    home.rules(rule, settings=REFILE)
    home.place(first := opened(), dir=".Keep")
    home.sweep()
    home.place(home.run("filter", input=(second := comment("x", 1))).stdout, dir=".Keep")
    home.deliver(ended(at=2))
    assert dirs(home, first, second) == [".Keep", ".Keep"]


def test_mail_follows_once_the_author_is_known(home):
    home.rules(settings=REFILE + 'folder = "By/{author}";')
    home.deliver(early := comment("x", 1), opened())
    assert dirs(home, early) == [".By.alice"]


def test_without_a_ledger_no_rule_on_the_turn_hides_mail(home):
    home.rules("when = { turn = false; }; fold = true;")
    home.ledger.parent.mkdir(parents=True)
    home.ledger.write_text("damaged" * 99)
    home.run("deliver", input=(mail := comment("x")))
    assert dirs(home, mail) == [KITE]


@pytest.mark.parametrize("way", WAYS)
def test_a_thread_is_muted_while_its_mail_is_in_the_mute_folder(home, way):
    home.rules(settings=MUTING + 'folder = "GitBox/{repo}";')
    mails = [comment(f"text {n}", n, n) for n in range(1, 6)]
    home.arrive(way, mails[0])
    home.place(ordinary(), dir=MUTE)
    home.find(mails[0]).move(home, MUTE, "1.renamed")
    home.arrive(way, mails[1], other := comment("x", number=8), asked := comment("@me", 9, 9))
    home.arrive(way, mails[2])
    assert dirs(home, *mails[:3], other, asked) == [MUTE, FOLDED, FOLDED, KITE, KITE]
    assert home.filter(comment("y", id=20))["Folder"] == "GitBox.Folded"
    assert [entry["thread"] for entry in home.json("mute", "--list")] == ["apache/kite#7"]
    assert "stays muted while a mail of it lies in Mute" in home.text("unmute", "kite#7")
    assert home.json("status")["your_turn"] == []

    home.find(mails[0]).rename("T")
    home.arrive(way, mails[3])
    assert dirs(home, mails[3]) == [KITE]
    home.sweep()
    assert dirs(home, *mails[:3]) == [MUTE, KITE, KITE]


def test_filter_looks_for_the_mute_folder_in_the_maildir_that_it_is_given(home):
    home.rules(settings=MUTING)
    home.place(opened(), dir=MUTE)
    elsewhere = home.maildir.rename(home.path / "Mail")
    assert b"Folded" in home.run("filter", "--maildir", elsewhere, input=comment("x")).stdout
    assert "Folder" not in home.filter(comment("y", id=2))


def test_mail_in_the_mute_folder_is_never_moved(home):
    home.rules('folder = "Elsewhere"; flag = true;', settings=MUTING + REFILE)
    home.place(comment("one"), comment("one", 1), comment("two", 2), dir=MUTE)
    before = home.snapshot(home.maildir / MUTE)
    home.sweep("--refile")
    home.deliver(comment("@me three", 3), ended(at=4))
    home.sweep("--rebuild", "--refile")
    assert home.snapshot(home.maildir / MUTE) == before


@pytest.mark.parametrize("setting, problem", [
    ('"INBOX"', "cannot be INBOX"), ('"GitBox/Folded"', "of its own"), ('"A/{repo}"', "variables"),
    ('"All"; folder = "All"', "of its own"),
    ('"Mine"; rules = ({ folder = "Mine"; })', "of its own")])
def test_a_mute_folder_that_would_mute_everything_is_refused(home, setting, problem):
    home.configure(f"mute_folder = {setting};")
    assert problem in home.run("check", status=78).err


def test_no_sender_can_steer_mail_into_the_mute_folder(home):
    home.rules('folder = "{actor}";', settings=MUTING)
    home.deliver(first := comment("x", actor="Mute"), second := comment("y", 1, 2))
    assert dirs(home, first, second) == [KITE, ".alice"]


def test_a_keyword_follows_its_rule(home):
    home.rules('tags = "any";', 'when = { ready = true; }; tags = "ready";',
               settings="refile = true; keywords = true;")
    opening, letters = opened(), []
    home.deliver(opening)
    for n, vote in enumerate(["LGTM", "-1", "+1"]):
        home.deliver(comment(vote, n + 1, id=n + 1, actor="bob"))
        letters.append(home.find(opening).flags)
    assert letters == ["ab", "a", "ab"]


def test_a_keyword_comes_off_mail_that_a_rule_folds(home):
    home.rules('when = { ready = true; }; tags = "ready";',
               'when = { state = "merged"; }; fold = true;',
               settings="refile = true; keywords = true;")
    home.deliver(opening := opened(), comment("LGTM", 1, id=1, actor="bob"))
    assert home.find(opening).flags == "a"
    home.deliver(ended(at=2))
    assert home.find(opening).flags == "S"


@pytest.mark.parametrize("sweeps", [[["--refile"]], [[], ["--refile"]]])
def test_what_is_folded_in_place_goes_with_its_thread(home, sweeps):
    home.run("init", "--preset", "archiver")
    first = comment("one")
    home.place(first, comment("two", 1), comment("two", 2))
    for options in sweeps:
        home.sweep(*options)
    assert {stored.dir for stored in home.stored()} == {".GitBox.kite.7"}
    home.sweep("--restore")
    assert {(stored.dir, stored.flags) for stored in home.stored()} == {("", "")}


@pytest.mark.parametrize("way", ["deliver", "sweep --refile"])
def test_a_mention_by_a_robot_that_a_rule_marks_read_is_outdated(home, way):
    home.run("init", "--me", "me")
    first = comment("@me can you look?", 1, actor="ci[bot]")
    home.arrive(way, opened(), first, comment("Lint", 2, id=101, actor="ci[bot]"))
    assert home.find(first).dir == ".GitBox.Folded"
