"""`sweep --restore`: leaving, with the mailbox as it would be without us."""
import pytest

from support.faults import NO_SYNCS, each_fault, ledger_is_sound, restore
from support.home import FOLDED
from support.ledgers import execute, unpack
from support.mails import comment, opened, ordinary

FIRST, EDIT, LAST = comment("one"), comment("two", 1), comment("three", 2)
OTHER, NOISE = comment("other", 3, id=101), comment("noise", 4, id=102)
RULES = ['when = { text = "noise"; }; fold = true;',
         'folder = "Filed"; flag = true; seen = true; tags = ["tag"];']
SETTINGS = ["keywords = true;", 'keywords = true; folded = "";']


def where(home, *mails):
    return [(stored.dir, stored.flags) for stored in map(home.find, mails)]


def used(home, settings="keywords = true;"):
    """Returns the mail as it was found."""
    home.rules(*RULES, settings=settings)
    home.place(FIRST, opened(), ordinary(), NOISE, NOISE)
    home.place(EDIT, flags="RS")
    home.place(OTHER, flags="F")
    home.place(comment("old", 0, id=7), comment("new", 1, id=7), dir=".Lists")
    before = home.messages()
    home.sweep("--refile")
    home.deliver(LAST, LAST, comment("newest", 2, id=7), comment("noise", 5, id=103))
    return before


@pytest.mark.parametrize("settings", SETTINGS)
def test_found_mail_gets_its_name_back_and_delivered_mail_comes_to_the_inbox(home, settings):
    before = used(home, settings)
    assert len(before.keys() & home.messages().keys()) < 3
    home.sweep("--restore")
    after = home.messages()
    assert {path: after.get(path) for path in before} == before
    assert [(stored.dir, stored.flags) for stored in home.stored()
            if stored.path not in before] == [("", "")] * 4
    assert home.sweep("--restore")["moves"] == 0


def test_it_has_a_plan_and_can_be_undone(home):
    used(home)
    before = home.messages()
    plan = home.sweep("--restore", "--dry-run")
    assert home.messages() == before
    assert home.sweep("--restore")["moves"] == plan["summary"]["moves"] == len(plan["plan"]) > 9
    restored = home.messages()
    home.sweep("--undo")
    assert home.messages() == before
    home.sweep("--restore")
    assert home.messages() == restored


def test_it_needs_no_journal(home):
    before = used(home)
    home.run("sweep", "--refile")
    execute(home, "DELETE FROM steps; DELETE FROM runs")
    home.sweep("--restore")
    assert before.keys() <= home.messages().keys()


def test_what_the_reader_has_done_stands(home):
    home.rules('folder = "Filed"; flag = true;')
    mails = [comment("x", id=id) for id in (1, 2, 3, 4)]
    home.place(*mails[:2])
    home.sweep("--refile")
    home.deliver(*mails[2:])
    home.find(mails[0]).move(home, ".Keep")
    home.find(mails[1]).rename("FRS")
    home.find(mails[2]).rename("FT")
    home.find(mails[3]).rename("S")
    home.sweep("--restore")
    assert where(home, *mails) == [(".Keep", "F"), ("", "RS"), (".Filed", "FT"), ("", "S")]


def test_mail_that_was_read_before_it_was_folded_stays_read(home):
    home.deliver(FIRST, OTHER)
    home.find(FIRST).rename("S")
    home.deliver(EDIT, comment("other, edited", 4, id=101))
    home.sweep("--restore")
    assert where(home, FIRST, OTHER) == [("", "S"), ("", "")]


def test_a_folder_for_delivered_mail(home):
    home.place(FIRST)
    home.sweep()
    home.deliver(EDIT)
    home.folder(".Lists")
    home.sweep("--restore", "Lists")
    assert where(home, FIRST, EDIT) == [("", ""), (".Lists", "")]
    assert "did you mean Lists" in home.run("sweep", "--restore", "List", status=66).err
    for more in (["Lists", "INBOX"], ["--refile"], ["--undo"], ["--new"], ["--rebuild"]):
        home.run("sweep", "--restore", *more, status=64)


def lose_ledger(home):
    for file in home.ledger.parent.iterdir():
        file.unlink()


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("between", [None, "status", "sweep", "sweep --rebuild"])
def test_without_the_ledger_nothing_stays_folded_or_filed(home, settings, between):
    used(home, settings)
    if between != "sweep --rebuild":
        lose_ledger(home)
    if between:
        home.run(*between.split())
    home.sweep("--restore")
    assert {stored.dir for stored in home.stored()} == {"", ".Lists"}
    assert [stored.path for stored in home.stored() if stored.flags != stored.flags.upper()] == []


@pytest.mark.parametrize("folded_in, shown_in", [("", ".Filed"), (".Filed", "")])
def test_without_the_ledger_a_twin_that_is_folded_in_place_comes_back(home, folded_in, shown_in):
    home.rules('folder = "Filed";', settings=SETTINGS[1])
    home.place(FIRST, OTHER, dir=folded_in, flags="Sa")
    (home.folder(folded_in) / "dovecot-keywords").write_text("0 folded\n")
    home.place(FIRST, dir=shown_in)
    home.sweep("--restore")
    assert [(stored.dir, stored.flags) for stored in home.stored()] == [("", "")] * 3


def test_a_rebuilt_ledger_restores_though_nothing_was_folded(home):
    home.rules('folder = "Filed";')
    home.place(FIRST)
    home.sweep("--refile")
    home.sweep("--rebuild")
    assert where(home, FIRST) == [(".Filed", "")]
    home.sweep("--restore")
    assert where(home, FIRST) == [("", "")]


def test_mail_found_in_a_rules_folder_stays_though_the_reader_has_folded_some(home):
    home.rules('folder = "Filed";')
    home.place(FIRST, dir=".Filed")
    home.sweep()
    home.place(OTHER, dir=FOLDED)
    home.sweep("--restore")
    assert where(home, FIRST) == [(".Filed", "")]


@pytest.mark.parametrize("name", ["learned-1", "used-2", "half-2"])
def test_after_an_upgrade(home, name):
    unpack(home, name)
    home.folder("")
    count = len(home.stored())
    home.sweep("--restore")
    assert len(home.visible()) == count


def test_flags_from_before_an_upgrade_stay(home):
    """Format 1 noted all of a file's flags as given."""
    unpack(home, "used-1")
    execute(home, "UPDATE copies SET letters = 393248 WHERE message_id = 'swept-new@x'")
    (stored,) = [each for each in home.stored() if b"<swept-new@x>" in each.data]
    stored.rename("FRS")
    home.sweep("--restore")
    assert home.find(stored.mail).flags == "FRS"


def test_a_flag_that_the_mail_says_is_ours_comes_off(home):
    """After an upgrade, the ledger may take it for the reader's."""
    home.rules("seen = true;")
    home.deliver(FIRST)
    execute(home, "INSERT OR REPLACE INTO originals SELECT id, '', '', '', 0, -1"
                  " FROM copies")
    home.sweep("--restore")
    assert home.find(FIRST).flags == ""


def test_imported_flags_stay_though_a_rule_gives_them_too(home, new_home):
    home.rules("seen = true; flag = true;")
    source, mails = new_home(), [comment("x", id=n) for n in range(3)]
    for mail, flags in zip(mails, ["S", "F", ""]):
        source.place(mail, flags=flags)
    home.run("import", source.maildir)
    home.sweep("--restore")
    assert [home.find(mail).flags for mail in mails] == ["S", "F", ""]


def test_mail_that_was_done_and_is_no_longer(home):
    home.run("init", "--me", "me")
    mail = comment("@me why?")
    home.deliver(mail)
    home.run("done", "7")
    home.run("done", "--undo", "7")
    home.sweep("--restore")
    assert (home.find(mail).dir, home.find(mail).flags) == ("", "")


@pytest.mark.parametrize("folder", ["GitBox/Folded", "Trash"])
def test_no_folder_that_is_out_of_sight_takes_delivered_mail(home, folder):
    home.deliver(comment("one"), comment("two", 1))
    home.folder(".Trash")
    assert "out of sight" in home.run("sweep", "--restore", folder, status=64).err


def test_a_kill_loses_nothing(home, new_home):
    home.rules(*RULES)
    home.place(FIRST, EDIT, EDIT)
    found = set(home.paths())
    home.sweep("--refile")
    home.deliver(LAST)
    saved = new_home()
    restore(saved, home)
    for _ in each_fault(home, saved, "kill", "sweep", "--restore"):
        assert len(home.stored()) == 4 and LAST in home.visible()
        home.run("sweep", "--restore", env=NO_SYNCS)
        assert found < set(home.paths())
        assert where(home, LAST) == [("", "")] and ledger_is_sound(home)
