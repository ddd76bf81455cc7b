"""Mail comes back once the user's reason for folding it has ended."""
import pytest

from support.home import FOLDED
from support.mails import comment, github, mbox, opened

MAIL, AGAIN, EDIT = comment("one"), comment("one", 1), comment("two", 2)
REPORTS = [comment(f"report {n}", n, id=n, actor="ci[bot]") for n in (1, 2, 3)]
KITE = ".GitBox.kite"
ALIAS = 'aliases = ({from = "apache/old"; to = "apache/kite";});'


def where(home, *mails):
    return [(stored.dir, stored.flags) for stored in map(home.find, mails)]


def wish(home, kind, settings=""):
    home.rules(*{"rule": ["fold = true;"], "folder": ['folder = "GitBox/Folded";']}.get(kind, []),
               settings=settings)
    home.run("mute" if kind == "mute" else "unmute", "kite#7")


@pytest.mark.parametrize("kind", ["rule", "folder", "mute"])
def test_what_was_folded_on_arrival_comes_back_unread(home, kind):
    wish(home, kind)
    home.deliver(MAIL, AGAIN, EDIT)
    wish(home, None)
    home.sweep()
    assert where(home, MAIL, AGAIN, EDIT) == [(FOLDED, "S"), (FOLDED, "S"), (KITE, "")]
    assert home.sweep()["moves"] == 0 and home.json("stats")["folded"] == 2


@pytest.mark.parametrize("flags", ["", "S", "FS"])
@pytest.mark.parametrize("rule, folder", [("", ".List"), ('folder = "Now";', ".Now")])
def test_it_returns_as_it_was_to_where_the_rules_want_it(home, flags, rule, folder):
    home.place(MAIL, dir=".List", flags=flags)
    wish(home, "rule", 'inboxes = ["List"];')
    home.sweep()
    home.rules(rule, settings='inboxes = ["List"];')
    assert home.sweep()["unfolded"] == 1
    assert where(home, MAIL) == [(folder, flags)]


def test_an_imported_read_state_and_the_new_rules_count(home):
    mails = comment("a", id=1, headers="Status: RO\n"), comment("b", id=2), comment("c", id=3)
    wish(home, "rule")
    home.run("import", input=mbox(mails))
    home.rules('when = { text = "c"; }; seen = true; flag = true;')
    home.sweep()
    assert where(home, *mails) == [(KITE, "S"), (KITE, ""), (KITE, "FS")]


def test_keep(home):
    home.rules('keep = "latest";')
    home.deliver(REPORTS[1])
    home.find(REPORTS[1]).rename("S")
    home.deliver(REPORTS[2], REPORTS[0])
    assert home.sweep()["moves"] == 0
    home.rules('when = { actor = "another"; }; keep = "latest";')
    home.sweep()
    assert where(home, *REPORTS) == [(KITE, ""), (KITE, "S"), (KITE, "")]
    home.rules('keep = "latest";')
    home.sweep()
    assert home.visible() == REPORTS[-1:]


def test_keep_of_only_the_latest_still_holds(home):
    home.rules('when = { text = "report 3"; }; keep = "latest";')
    home.deliver(*REPORTS)
    assert (home.sweep()["moves"], home.visible()) == (0, REPORTS[-1:])


@pytest.mark.parametrize("condition, aliases, retired", [
    ("bot = true;", ALIAS, True), ('text = "early";', ALIAS, True),
    ('text = "late";', ALIAS, True), ('actor = "another";', ALIAS, False),
    ("bot = true;", "", False)], ids=["both", "copy", "cover", "neither", "no alias"])
def test_a_pending_retirement_heeds_the_rules_of_the_moment(home, condition, aliases, retired):
    mails = (comment("early", id=1, actor="ci[bot]", repo="old"),
             comment("late", 1, id=2, actor="ci[bot]"))
    home.rules('keep = "latest";', settings=ALIAS)
    home.place(home.run("filter", input=mails[0]).stdout)
    home.sweep("--new")
    home.place(home.run("filter", input=mails[1]).stdout)
    home.rules('when = { %s }; keep = "latest";' % condition, settings=aliases)
    home.sweep("--new")
    assert [home.find(mail).dir for mail in mails] == [FOLDED if retired else "", ""]
    assert home.sweep()["moves"] == 0


def test_another_wish_keeps_it_folded(home):
    home.rules('keep = "latest";')
    home.run("mute", "kite#7")
    home.deliver(*REPORTS)
    home.run("unmute", "kite#7")
    assert (home.sweep()["moves"], home.visible()) == (1, REPORTS[-1:])


@pytest.mark.parametrize("mails", [(MAIL, AGAIN), (MAIL, EDIT), REPORTS], ids=range(3))
def test_deleting_a_cover_brings_nothing_back(home, mails):
    home.rules('keep = "latest";')
    home.deliver(*mails)
    home.find(*home.visible()).path.unlink()
    assert (home.sweep()["moves"], home.visible()) == (0, [])


def test_an_edit_that_comes_back_retires_the_first_wording(home):
    home.rules('when = { text = "two"; }; fold = true;')
    home.deliver(MAIL, EDIT)
    home.find(MAIL).rename("F")
    home.rules()
    home.sweep()
    assert where(home, MAIL, EDIT) == [(FOLDED, "FS"), (KITE, "F")]


def test_what_the_reader_moved_stays(home):
    other = comment("x", number=8)
    wish(home, "mute")
    home.deliver(MAIL, other)
    home.find(MAIL).move(home, ".Keep")
    home.find(other).move(home, FOLDED)
    for kind in ("mute", None):
        wish(home, kind)
        assert home.sweep("--refile")["moves"] == 0


def test_in_place(home):
    settings = 'folded = ""; keywords = true; inboxes = ["List"];'
    home.place(MAIL, dir=".List")
    wish(home, "rule", settings)
    home.sweep()
    assert where(home, MAIL) == [(".List", "Sa")]
    wish(home, None, settings + 'folder = "Elsewhere";')
    home.sweep()
    assert where(home, MAIL) == [(".List", "")]


@pytest.mark.parametrize("rebuild", ["before", "after"])
def test_after_a_rebuild(home, rebuild):
    wish(home, "rule")
    if rebuild == "before":
        home.place(MAIL)
        home.sweep()
        home.sweep("--rebuild")
    else:
        home.deliver(MAIL)
    wish(home, None)
    home.sweep(*["--rebuild"] * (rebuild == "after"))
    assert where(home, MAIL) == [(KITE, "")]


def test_it_is_planned_counted_and_can_be_undone(home):
    wish(home, "mute")
    home.deliver(MAIL)
    wish(home, None)
    before = home.messages()
    assert home.text("sweep", "--dry-run").splitlines()[:4] == [
        "From GitBox/Folded: Unfold to GitBox/kite, removing \\Seen (no longer muted)",
        "      1  apache/kite#7              Tune it", "",
        "Read 1 message: 1 notice. Would make 1 move, 0 to fold, 1 to unfold."]
    (step,) = home.sweep("--dry-run")["plan"]
    assert (step["action"], step["file"]) == ("unfold", str(home.find(MAIL).path))
    assert "0 folded, 1 unfolded" in home.text("sweep") and "-folded +inbox" in home.text("tags")
    home.sweep("--undo")
    assert home.messages() == before
    assert home.sweep()["unfolded"] == 1


@pytest.mark.parametrize("then, now", [("", "Noise"), ("", ""), ("Noise", "Other"),
                                       ("Trash/GitBox", "Trash/GitBox")])
def test_wherever_the_folded_folder_is_or_was(home, then, now):
    wish(home, "mute", settings=f'folded = "{then}";' if then else "")
    home.deliver(MAIL)
    wish(home, None, settings=f'folded = "{now}";')
    home.sweep()
    assert where(home, MAIL) == [(KITE, "")]


def test_what_the_reader_folded_of_a_hosts_mail_stays(home):
    home.place(home.run("filter", input=MAIL).stdout, dir=FOLDED, flags="S")
    for kind in (None, "mute", None):
        wish(home, kind)
        home.sweep()
    assert where(home, MAIL) == [(FOLDED, "S")]


def test_retiring_an_opening_does_not_mark_its_reopening_read_for_notmuch(home):
    home.configure('sources = ["gitbox", "github"];')
    first, again = (opened("Look.", at, message_id="pr@x") for at in (0, 60))
    home.deliver(first, again, github("", "Look."))
    assert [(home.find(mail).dir == FOLDED, home.find(mail).flags) for mail in (first, again)] == [
        (True, ""), (False, "")]


def test_a_twin_does_not_keep_unfolded_mail_read_for_notmuch(home):
    wish(home, "mute")
    home.deliver(MAIL, MAIL)
    wish(home, None)
    home.sweep()
    assert sorted((s.dir, s.flags) for s in home.stored()) == [(FOLDED, ""), (KITE, "")]


def test_an_edit_inherits_the_flag_when_it_comes_back(home):
    home.place(MAIL, flags="F")
    wish(home, "mute")
    home.sweep()
    home.deliver(EDIT)
    wish(home, None)
    home.sweep()
    assert where(home, MAIL, EDIT) == [(FOLDED, "FS"), (KITE, "F")]


def test_a_mention_is_not_outdated_by_mail_that_is_muted(home):
    mails = comment("Run 1 @me", id=1), comment("Run 2", 1, id=2)
    home.rules('keep = "latest";')
    home.deliver(*mails)
    for command, places in [("mute", [(KITE, ""), (FOLDED, "S")]),
                            ("unmute", [(FOLDED, "S"), (KITE, "")])]:
        home.run(command, "kite#7")
        home.sweep()
        assert where(home, *mails) == places


def test_renaming_the_folded_folder_is_not_filing(home):
    wish(home, "mute")
    home.deliver(MAIL)
    (home.maildir / FOLDED).rename(home.maildir / ".Noise")
    for kind in ("mute", None):
        wish(home, kind, settings='folded = "Noise";')
        home.sweep()
    assert where(home, MAIL) == [(KITE, "")]


def test_a_wrong_alias_outdates_only_while_it_lasts(home):
    mails = comment("one", id=1, repo="old"), comment("two", 1, id=2)
    home.rules('keep = "latest";', settings=ALIAS)
    home.deliver(*mails)
    assert where(home, *mails) == [(FOLDED, "S"), (KITE, "")]
    home.rules('keep = "latest";')
    home.sweep()
    assert where(home, *mails) == [(KITE, ""), (KITE, "")]


def test_a_folder_that_mbsync_lacks_holds_up_only_its_own_mail(home):
    wish(home, "rule")
    home.deliver(MAIL)
    home.place(comment("x", id=2), comment("y", 1, id=2))
    for dir in ("", FOLDED):
        (home.maildir / dir / ".uidvalidity").write_text("1\n1\n")
    wish(home, None)
    assert "does not synchronise GitBox/kite" in home.run("sweep", "--yes", status=78).err
    assert (home.find(MAIL).dir, len(home.visible())) == (FOLDED, 1)
