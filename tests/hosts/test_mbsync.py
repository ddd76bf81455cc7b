"""A hosted account: Dovecot's imap through a tunnel, mirrored by mbsync, tidied by a sweep."""
import subprocess

import pytest

from support.hosts import CONTRIB, PATH, Dovecot, need
from support.mails import comment, ordinary

MAILS = comment("one"), comment("two", 1), ordinary()
UNTOUCHED = [("INBOX", set())] * 3


class Account:
    def __init__(self, home, server_home):
        need("mbsync")
        self.home = home
        self.server = Dovecot(server_home, separator="/")
        self.server.deliver(*MAILS)
        home.maildir = home.path / "Mail"
        home.maildir.mkdir()
        self.configure()
        (home.path / ".mbsyncrc").write_text(
            f'IMAPStore hosted\nTunnel "{self.server.imap_command()}"\n\n'
            + (CONTRIB / "mbsync/mbsyncrc").read_text())
        self.sync()

    def configure(self, settings=""):
        self.home.configure('maildir = "~/Mail"; layout = "fs";' + settings)

    def sync(self):
        subprocess.run(["mbsync", "-a", "-q"], check=True, timeout=30,
                       env={"HOME": str(self.home.path), "PATH": PATH})

    def places(self):
        """mbsync adds an X-TUID header to what it copies, so the bodies tell the mails apart."""
        return self.server.places(*(mail.split(b"\n\n", 1)[1] for mail in MAILS))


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


@pytest.mark.parametrize("settings, options",
                         [("", []), ('folded = ""; folder = "X";', ["--refile"])])
def test_a_move_out_of_sight_is_refused(home, account, settings, options):
    account.configure(settings)
    before = home.snapshot(home.maildir)
    result = home.run("sweep", *options, status=78)
    assert 'folded = ""' in result.err and "mbsyncrc" in result.err
    assert home.snapshot(home.maildir) == before


def test_folding_in_place(home, account):
    account.configure('folded = "";')
    home.sweep()
    account.sync()
    assert account.places() == [("INBOX", {"\\Seen"})] + UNTOUCHED[1:]
