"""A hosted account: Dovecot's imap through a tunnel, mirrored by mbsync, tidied by a sweep."""
import re
import subprocess

import pytest

from support.hosts import CONTRIB, PATH, Dovecot, install_program, need, user_env, version_of
from support.mails import comment, ordinary

MAILS = comment("one"), comment("two", 1), ordinary()
UNTOUCHED = [("INBOX", set())] * 3


class Account:
    def __init__(self, home, server_home, store=""):
        need("mbsync")
        self.home = home
        self.server = Dovecot(server_home, separator="/")
        self.server.deliver(*MAILS)
        home.maildir = home.path / "Mail"
        home.maildir.mkdir()
        self.configure()
        (home.path / ".mbsyncrc").write_text(
            f'IMAPStore hosted\nTunnel "{self.server.imap_command()}"\n\n'
            + (CONTRIB / "mbsync/mbsyncrc").read_text().replace("\nPath ", f"\n{store}Path "))
        self.sync()

    def configure(self, settings=""):
        self.home.configure('maildir = "~/Mail"; layout = "fs";' + settings)

    def sync(self):
        subprocess.run(["mbsync", "-a", "-q"], check=True, timeout=30,
                       env={"HOME": str(self.home.path), "PATH": PATH})

    def places(self, *more):
        """mbsync adds an X-TUID header to what it copies, so the bodies tell the mails apart."""
        return self.server.places(*(mail.split(b"\n\n", 1)[1] for mail in MAILS + more))


@pytest.fixture
def account(home, new_home):
    return Account(home, new_home())


def test_round_trip_and_undo(home, account):
    home.folder("GitBox/Folded")
    account.sync()
    assert home.sweep("--new")["folded"] == 1
    assert [",U=" in s.path.name for s in home.stored() if s.dir == "GitBox/Folded"] == [False]
    account.sync()
    assert account.places() == [("GitBox/Folded", {"\\Seen"})] + UNTOUCHED[1:]
    assert home.sweep("--new")["moves"] == home.sweep()["moves"] == 0

    home.sweep("--undo")
    account.sync()
    assert account.places() == UNTOUCHED


def test_undo_before_the_next_sync_restores_the_uid(home, account):
    home.folder("GitBox/Folded")
    account.sync()
    before = home.paths()
    home.sweep()
    home.sweep("--undo")
    assert home.paths() == before
    account.sync()
    assert account.places() == UNTOUCHED


def test_a_move_out_of_sight_is_refused(home, account):
    before = home.snapshot(home.maildir)
    assert f"create {home.maildir}/GitBox/Folded/cur" in home.run("sweep", status=78).err
    assert home.snapshot(home.maildir) == before


def test_the_recipes_loop_sorts_what_it_can_and_names_the_rest(home, account):
    install_program(home)
    others = comment("x", repo="ant"), comment("y", repo="bee")
    account.server.deliver(*others)
    account.configure('folder = "GitBox/{repo}";')
    home.folder("GitBox/kite")
    make, loop = re.findall(r"(?m)^#     (m[kb].*)", (CONTRIB / "mbsync/mbsyncrc").read_text())

    def shell(line):
        return subprocess.run(line, shell=True, env=user_env(home), capture_output=True, text=True,
                              check=True, timeout=60).stderr

    said = shell(f"{make} && {loop}")
    sorted_first = [("GitBox/Folded", {"\\Seen"}), ("GitBox/kite", set()), ("INBOX", set())]
    assert account.places(*others) == sorted_first + [("INBOX", set())] * 2
    assert sorted(re.findall(r"not synchronise (\S+),", said)) == ["GitBox/ant", "GitBox/bee"]
    assert home.run("sweep", "--refile", "--dry-run", status=78).err.count("no mail is moved") == 2
    missing = " ".join(re.findall(r"create (.+) and", said))
    assert "no mail" not in shell(f"mkdir -p {missing} && {loop}")
    assert account.places(*others) == sorted_first + [("GitBox/ant", set()), ("GitBox/bee", set())]


@pytest.mark.parametrize("name, mailbox", [("Zażółć", "Za&AXwA8wFCAQc-"), ("R&D", "R&-D")])
def test_folders_are_spelt_as_this_mbsync_spells_them(home, account, name, mailbox):
    account.configure(f'folded = "{name}"; folder = "{name}/{{repo}}";')
    said = home.run("sweep", status=78).err
    assert f"{name}/cur (before mbsync 1.5, {home.maildir}/{mailbox}/cur)" in said
    home.folder(mailbox if version_of("mbsync") == "1.4" else name)
    account.sync()
    home.sweep()
    later = comment("three", id=3)
    home.deliver(later)
    account.sync()
    assert account.places(later) == [
        (mailbox, {"\\Seen"}), *UNTOUCHED[1:], (f"{mailbox}/kite", set())]


def test_another_info_delimiter(home, new_home):
    account = Account(home, new_home(), 'InfoDelimiter ";"\n')
    account.server.add_flags("INBOX", "\\Answered")
    home.folder("GitBox/Folded")
    account.sync()
    home.sweep()
    account.sync()
    answered = {"\\Answered"}
    assert account.places() == [
        ("GitBox/Folded", answered | {"\\Seen"})] + [("INBOX", answered)] * 2
    assert not [path for path in home.paths() if ":" in path.name]


def test_folding_in_place(home, account):
    account.configure('folded = "";')
    home.sweep()
    account.sync()
    assert account.places() == [("INBOX", {"\\Seen"})] + UNTOUCHED[1:]
