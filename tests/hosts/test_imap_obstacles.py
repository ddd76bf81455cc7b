"""A message, a folder or an answer that is in the way holds up nothing else."""
import re

import pytest

from support import imap_proxy as p
from support.imap_kinds import hosting, where
from support.mails import comment, ordinary
from support.watching import Watch, hurried

KITE = "GitBox/kite"
MAILS = [comment(f"c{n}", n, id=n + 1) for n in range(3)]


@pytest.fixture
def server(home):
    with hosting(home, settings='folder = "GitBox/{repo}";') as proxy:
        yield proxy


def rewrite(server, pattern, replacement):
    server.rewrite = lambda _, response: re.sub(pattern, replacement, response, 1, re.S)


def test_dovecot_hangs_up_on_files_that_it_cannot_read(home, server):
    server.fill([ordinary(), MAILS[0], ordinary(), *MAILS[1:]])
    unreadable = sorted((server.directory() / "cur").iterdir())[0:3:2]
    for path in unreadable:
        path.chmod(0)
    said = home.run("sweep", "--refile", status=76).err
    for path in unreadable:
        path.chmod(0o644)
    assert "UID 1 of INBOX" in said and "UID 3 of INBOX" in said
    assert where(server, *MAILS) == [(KITE,)] * 3


def test_many_files_that_dovecot_cannot_read(home, server):
    server.fill([ordinary() for _ in range(10)])
    unreadable = list((server.directory() / "cur").iterdir())
    server.append(MAILS[0])
    for path in unreadable:
        path.chmod(0)
    home.run("sweep", "--refile", status=76)
    for path in unreadable:
        path.chmod(0o644)
    assert where(server, MAILS[0]) == [(KITE,)]


@pytest.mark.parametrize("command", ['(EXAMINE|SELECT) "?INBOX', "UID FETCH"])
def test_a_passing_failure_does_not_hold_up_watch_for_long(home, server, command):
    home.sweep()
    with Watch(home, env=hurried(100)) as watch:
        watch.until(lambda: server.sent("IDLE"))
        server.before(command, p.say(b"* BYE [UNAVAILABLE] Not now\r\n"), p.cut, times=2)
        server.append(MAILS[0])
        watch.says(f"to {KITE}")
    assert where(server, MAILS[0]) == [(KITE,)]


def test_a_folder_whose_opening_ends_the_session(home, server):
    server.fill(MAILS)
    server.append(ordinary(), "Broken")
    server.before('EXAMINE "Broken', p.say(b"* BYE Internal error\r\n"), p.cut, times=None)
    assert "hangs up on Broken" in home.run("sweep", "--refile", status=76).err
    assert where(server, *MAILS) == [(KITE,)] * 3


def test_one_goodbye_blames_no_message(home, server):
    server.fill(MAILS)
    server.before("UID FETCH", p.say(b"* BYE Restarting\r\n"), p.cut)
    assert "hangs up" not in home.run("sweep", "--refile").err
    assert where(server, *MAILS) == [(KITE,)] * 3


@pytest.mark.parametrize("pattern, replacement", [
    (rb"MESSAGES \d+", b"MESSAGES 0"), (rb"^\* \d+ EXISTS", b"* 0 EXISTS"),
    (rb"UIDNEXT \d+", b"UIDNEXT 1"), (rb"^(\* SEARCH \d+ \d+).*\r\n", rb"\1\r\n"),
    (rb"(BODY\[\]\S*) \{", rb"\1 ~{"), (rb"(BODY\[\]\S*) \{", rb"\1{"),
    (rb"BODY\[", b"BODY.PEEK["), (rb'^(\* LIST \(.*?\)) "/" ', rb'\1 "/"  ')])
def test_one_wrong_number_or_odd_spelling(home, server, pattern, replacement):
    server.fill(MAILS)
    rewrite(server, pattern, replacement)
    assert home.run("sweep", "--refile").err == ""
    rewrite(server, b"^", b"")
    assert where(server, *MAILS) == [(KITE,)] * 3


@pytest.mark.parametrize("command, answer", [
    ("UID SEARCH", p.refuse("[CANNOT] Not supported")), ("STATUS", p.refuse("Not supported")),
    (r'LIST "" "\*Git', p.refuse("Done", "OK"))])
def test_a_command_that_the_server_lacks(home, server, command, answer):
    server.drop = ["LIST-STATUS"]
    server.fill(MAILS)
    server.before(command, answer, times=None)
    assert [home.sweep(how)["moves"] for how in ("--refile", "--undo")] == [3, 3]


def test_a_limit_on_the_length_of_names(home, server):
    def limit(session):
        if len(re.findall('"([^"]*)"', session.command.text)[-1]) > 40:
            session.answer("NO [CANNOT] Mailbox name too long")
    server.drop = ["MOVE"]
    server.before("CREATE|RENAME", limit, times=None)
    for mail in MAILS:
        server.append(mail)
        home.run("sweep", "--refile")
    assert where(server, *MAILS) == [(KITE,)] * 3


def test_a_busy_server_is_not_taken_for_another_computer(home, server):
    server.before("RENAME", p.refuse("[INUSE] Mailbox in use"), times=None)
    said = home.run("sweep", status=75).err
    assert "Mailbox in use" in said and "is filing" not in said
