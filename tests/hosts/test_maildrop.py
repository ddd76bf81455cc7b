import subprocess

import pytest

from support.home import FOLDED
from support.hosts import CONTRIB, CRASH, PATH, install_program, need
from support.mails import comment, ordinary


def maildrop(home, *mails, script=None):
    need("maildrop")
    install_program(home, script)
    rc = home.path / "mailfilter"
    rc.write_text(f'HOME="{home.path}"\nPATH="{home.path}/bin:{PATH}"\nSHELL=/bin/sh\n'
                  + (CONTRIB / "maildrop/deliver.mailfilter").read_text()
                  + f'if (/^List-Id:.*dev\\.kite/)\n  to "{home.folder(".List")}/"\n'
                  + f'to "{home.folder("")}/"\n')
    rc.chmod(0o600)
    for mail in mails:
        subprocess.run(["maildrop", rc], input=mail, check=True, timeout=60)


def test_the_latest_copy_stays_and_other_mail_goes_on(home):
    mails = comment("one"), comment("two", 1), ordinary()
    maildrop(home, *mails)
    assert [home.find(mail).dir for mail in mails] == [FOLDED, ".GitBox.kite", ".List"]


def test_inbox_as_the_folder(home):
    home.configure('folder = "INBOX";')
    maildrop(home, comment("one"))
    assert [stored.dir for stored in home.stored()] == [""]


@pytest.mark.parametrize("script", ["", CRASH], ids=["missing", "crashing"])
def test_a_broken_program_loses_nothing(home, script):
    mail = b"X-GitBox-Folder: Evil\n" + comment("one")
    maildrop(home, mail, script=script)
    assert [(stored.dir, stored.data) for stored in home.stored()] == [(".List", mail)]
