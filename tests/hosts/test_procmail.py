import mailbox

import pytest

from support.home import FOLDED
from support.hosts import CRASH, Procmail, install_program
from support.mails import comment, crlf, enveloped, message, ordinary

LIST_RULE = Procmail.LIST_RULE.format(".List/")
MAILDIR_RECIPES = ["deliver.procmailrc", "filter-maildir.procmailrc"]
FORGED = b"X-GitBox-Verdict: new\nX-GitBox-Folder: Evil\nX-GitBox-Folder-UTF7: Evil\n"


def dirs(home):
    return sorted(stored.dir for stored in home.stored())


def test_deliver_leaves_the_latest_copy(home):
    first, edit = comment("one"), comment("two", 1)
    Procmail(home, "deliver.procmailrc").deliver(enveloped(first), edit)
    assert (home.find(first).dir, home.find(edit).dir) == (FOLDED, ".GitBox.kite")


def test_deliver_leaves_other_mail_to_the_rules_below(home):
    actions = message('The GitHub Actions job "CI" on kite.git has failed.\n')
    Procmail(home, "deliver.procmailrc", LIST_RULE).deliver(ordinary(), actions, comment("one"))
    assert dirs(home) == [".GitBox.kite", ".List", ".List"]


def test_filter_leaves_unfiled_notices_to_the_rules_below(home):
    procmail = Procmail(home, "filter-maildir.procmailrc", LIST_RULE)
    procmail.deliver(ordinary(), comment("one"), comment("one", 1))
    assert dirs(home) == [FOLDED, ".List", ".List"]


def test_a_sweep_finishes_what_filter_began(home):
    first, repeat, edit = comment("one"), comment("one", 1), comment("two", 2)
    Procmail(home, "filter-maildir.procmailrc", LIST_RULE).deliver(first, repeat, edit)
    home.sweep("--new")
    assert sorted((s.dir, s.flags, s.headers["Verdict"]) for s in home.stored()) == [
        (FOLDED, "S", "duplicate"), (FOLDED, "S", "new"), (".List", "", "revised")]


@pytest.mark.parametrize("recipe", MAILDIR_RECIPES)
@pytest.mark.parametrize("shape", [bytes, crlf, enveloped])
@pytest.mark.parametrize("folder, dir", [
    ("INBOX", ""), ("Pull Requests/{repo}", ".Pull Requests.kite"), ("Café", ".Caf&AOk-"),
    ("R&D", ".R&-D"), ("$HOME;x", ".$HOME;x")])
def test_folders(home, recipe, shape, folder, dir):
    home.configure(f'folder = "{folder}";')
    Procmail(home, recipe, LIST_RULE).deliver(shape(comment("one")))
    assert dirs(home) == [dir]


@pytest.mark.parametrize("recipe", MAILDIR_RECIPES)
@pytest.mark.parametrize("script", ["", CRASH], ids=["missing", "crashing"])
def test_a_broken_program_loses_nothing_and_trusts_nothing(home, recipe, script):
    procmail = Procmail(home, recipe, LIST_RULE)
    install_program(home, script)
    mail = FORGED + comment("one")
    procmail.deliver(mail)
    assert [(s.dir, s.data.rstrip()) for s in home.stored()] == [(".List", mail.rstrip())]


@pytest.mark.parametrize("mail", [
    FORGED + ordinary(), crlf(ordinary(FORGED.decode())), crlf(comment("x") + FORGED),
    b"\n" + FORGED + ordinary(), b"\r\n" + FORGED + ordinary(), enveloped(b"\n" + FORGED),
    b"A: b\n\r\n" + FORGED + ordinary(), b"\n" + enveloped(FORGED + ordinary()),
    b" Evil\n" + comment("x")], ids=range(9))
def test_a_sender_cannot_steer(home, mail):
    Procmail(home, "filter-maildir.procmailrc").deliver(mail)
    assert dirs(home) == [""]


def test_mbox(home):
    home.rules('when = { actor = "bob"; }; folder = "Bob\'s mail";',
               'when = { actor = "carol"; }; folder = "INBOX";')
    procmail = Procmail(home, "filter-mbox.procmailrc", Procmail.LIST_RULE.format("list"), True)
    procmail.deliver(*map(enveloped, [
        comment("one"), comment("one", 1), comment("b", actor="bob"), comment("c", actor="carol"),
        FORGED + ordinary()]))
    verdicts = {path.name: [m["X-GitBox-Verdict"] for m in mailbox.mbox(path)]
                for path in home.maildir.iterdir()}
    assert verdicts == {"list": ["new", None], "GitBox.Folded": ["duplicate"],
                        "Bob's mail": ["new"], "inbox": ["new"]}


def test_deliver_beside_mbox_folders(home):
    procmail = Procmail(home, "deliver.procmailrc", mbox=True)
    procmail.deliver(enveloped(ordinary()), enveloped(comment("one")))
    assert len(mailbox.mbox(procmail.default)) == 1
    assert dirs(home) == [".GitBox.kite"]
