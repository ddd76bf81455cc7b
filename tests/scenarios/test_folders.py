"""What may be done to mail, by the folder that it lies in."""
import pytest

from support.home import FOLDED, Home
from support.mails import comment, opened

FIRST, EDIT, NOISE = comment("one"), comment("two", 1), comment("noise", 2, id=101)
KITE = ".GitBox.kite"
RULES = ['when = { text = "noise"; }; fold = true;',
         'folder = "Filed"; flag = true; seen = true; tags = ["tag"];']


def where(home, *mails):
    return [(stored.dir, stored.flags) for stored in map(home.find, mails)]


@pytest.mark.parametrize("settings, named", [
    ('inboxes = ["Lists/kite"];', []), ('inboxes = ["Lists.kite"];', []),
    ('inboxes = ["lists/*"];', []), ("", ["Lists/kite"])])
def test_an_inbox_gets_all(home, settings, named):
    home.rules(*RULES, settings="keywords = true;" + settings)
    home.place(FIRST, EDIT, NOISE, dir=".Lists.kite")
    assert home.sweep("--refile", *named)["taken"] == {"Lists/kite": 3}
    assert [dir for dir, _ in where(home, FIRST, NOISE)] == [FOLDED, FOLDED]
    assert where(home, EDIT) == [(".Filed", "FSa")] and home.sweep("--refile")["moves"] == 0


@pytest.mark.parametrize("sweep", [["--refile"], ["--refile", "--new"], ["--refile", "--rebuild"]])
def test_the_readers_folder_is_only_collapsed_and_tagged(home, sweep):
    home.rules(*RULES, settings="keywords = true; refile = true;")
    home.place(FIRST, EDIT, NOISE, dir=".Lists.kite")
    home.sweep(*sweep)
    assert where(home, FIRST, EDIT, NOISE) == [
        (FOLDED, "S"), (".Lists.kite", "a"), (".Lists.kite", "a")]


@pytest.mark.parametrize("way", ["deliver", "import", "sweep", "sweep --new"])
def test_a_cover_elsewhere_takes_nothing_from_the_readers_folder(home, way):
    home.place(FIRST, dir=".ToDo")
    home.sweep()
    home.arrive(way, EDIT)
    home.sweep()
    assert where(home, FIRST) == [(".ToDo", "")]


def test_a_template_does_not_make_every_folder_ours(home):
    home.rules("flag = true;", settings='folder = "{repo}";')
    home.place(FIRST, dir=".Archive")
    home.sweep("--refile")
    assert where(home, FIRST) == [(".Archive", "")]


def test_what_keep_folded_there_comes_back_there(home):
    reports = [comment(f"Run {id}", id, id=id, actor="ci[bot]") for id in (1, 2)]
    home.rules('keep = "latest"; folder = "Filed";')
    home.place(*reports, dir=".Lists")
    assert home.sweep("--refile")["folded"] == 1
    home.rules('folder = "Filed";')
    for _ in range(2):
        home.sweep("--refile")
        assert where(home, *reports) == [(".Lists", "")] * 2


def test_mail_first_found_in_a_folder_of_ours_gets_no_flag(home):
    home.rules(*RULES)
    home.place(EDIT, NOISE, dir=KITE, flags="")
    for _ in range(2):
        home.sweep("--refile")
        assert where(home, EDIT, NOISE) == [(".Filed", ""), (FOLDED, "S")]


def test_the_plan_the_summary_and_check_name_the_readers_folders(home):
    home.place(FIRST, EDIT, dir=".Archive")
    home.place(opened(), dir=KITE)
    home.place(NOISE, dir=".Trash")
    home.folder(".Empty")
    for command in (["check"], ["sweep", "--dry-run"], ["sweep"]):
        text = home.text(*command)
        assert "       2  Archive\n" in text and "`inboxes`" in text
        assert "Empty" not in text and "Trash" not in text
    assert home.json("check")["spared"] == home.sweep()["spared"] == {"Archive": 1}


def test_the_plan_says_where_mail_comes_from(home):
    home.rules('folder = "Filed";')
    home.place(FIRST)
    assert home.sweep("--dry-run", "--refile")["plan"][0]["from"] == "INBOX"
    assert "From INBOX: Refile to Filed" in home.text("sweep", "--dry-run", "--refile")


@pytest.mark.parametrize("follows", [True, False])
def test_renaming_our_folders_is_not_the_readers_move(home, follows):
    home.configure('folder = "Old/{repo}";')
    home.deliver(FIRST)
    (home.maildir / ".Old.kite").rename(home.maildir / ".New.kite")
    home.configure('folder = "New/{repo}";' * follows)
    home.sweep()
    home.place(EDIT, dir=".New.kite")
    home.sweep("--new")
    assert home.visible() == [EDIT]


def test_a_message_in_two_inboxes_is_tidied_in_both(home):
    home.configure('inboxes = ["Work"];')
    for dir in ("", ".Work"):
        home.place(FIRST, EDIT, dir=dir)
    home.sweep()
    assert home.visible() == [EDIT]


def test_what_is_first_found_in_the_trash_is_no_cover_until_it_comes_out(home):
    last = comment("three", 2)
    home.place(FIRST, EDIT)
    home.place(last, dir=".Trash")
    home.sweep()
    assert home.visible() == sorted([EDIT, last])
    home.find(last).move(home, "")
    home.sweep()
    assert home.visible() == [last]


def test_mail_leaves_the_folder_of_a_rule_that_is_gone(home):
    home.rules('folder = "Filed";', settings="refile = true;")
    home.deliver(FIRST)
    home.rules(settings="refile = true;")
    home.sweep("--refile")
    assert where(home, FIRST) == [(KITE, "")]


def test_importing_a_maildir_keeps_the_readers_filing(home):
    old = Home(home.path / "old")
    marker, muted, kept, unflagged = (comment(str(id), id, id=id, number=number)
                                      for id, number in [(2, 1), (1, 1), (3, 2), (4, 3)])
    forgotten = comment("folded by a rule that is gone", 5, number=4)
    old.place(marker, dir=".Mute")
    old.place(muted, forgotten, dir=FOLDED, flags="S")
    old.place(kept, FIRST, EDIT, dir=".ToDo")
    old.place(unflagged, dir=KITE, flags="S")
    home.rules("when = { number = [2, 3]; }; flag = true;",
               settings='mute_folder = "Mute"; refile = true;')
    home.run("import", old.maildir)
    assert not any(b"X-GitBox-Folder" in s.data for s in home.stored() if s.dir == ".ToDo")
    for _ in range(2):
        assert where(home, marker, muted, forgotten, kept, FIRST, EDIT, unflagged) == [
            (".Mute", ""), (FOLDED, "S"), (KITE, ""), (".ToDo", ""), (FOLDED, "S"), (".ToDo", ""),
            (KITE, "S")]
        home.sweep("--refile")
