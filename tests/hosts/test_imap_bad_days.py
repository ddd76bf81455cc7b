"""A server, a network or a password command that fails or means harm. Each case must end with one
line from the store, a status that is not 0, and the mail as it was."""
import re
import subprocess
import time

import pytest

from support import imap_proxy as p
from support.home import PROGRAM, SANITIZED
from support.imap_account import HOST
from support.imap_kinds import SEEN, hosting, state, where
from support.imap_servers import DovecotServer
from support.imap_session import GREETING, silence
from support.mails import comment, ordinary
from support.terminal import in_terminal

FIRST, EDIT = comment("one"), comment("two", 1)
FOLDED = "GitBox/Folded"
IMPATIENT = {"GITBOX_IMAP_TIMEOUT": "1"}
CONTROLS = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f\u202e]")


@pytest.fixture
def server(home):
    with hosting(home) as server:
        server.fill([FIRST, EDIT])
        yield server


def fails(home, server, words, *options, env=None):
    result = home.run("sweep", *options, status=None, env=env)
    lines = [line for line in result.err.splitlines() if f" {HOST}: " in line]
    assert 64 <= result.returncode <= 78 and len(lines) == 1 and words in lines[0], result.err
    assert server.password not in result.err + result.stdout.decode()
    assert not CONTROLS.search(result.err)
    assert where(server, FIRST, EDIT) == [("INBOX",)] * 2


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_no_secret_goes_to_a_server_that_is_not_verified(home, server, security):
    asked = home.path / "asked"
    for server.certificate, others, words in [
            ("other-host", {}, "another name"), ("expired", {}, "expired"),
            ("client", {}, "not meant for a server"), ("good", {"ca_file": None}, "authority"),
            ("good", {"ca_file": "/dev/null"}, "ca_file")]:
        home.rules(settings=server.settings(security, password_command=f": >{asked}", **others))
        fails(home, server, words)
    assert {command.name for command in server.commands} <= {"STARTTLS"} and not asked.exists()
    server.certificate = "bridge"
    home.rules(settings=server.settings(security))
    assert home.sweep()["folded"] == 1


def test_starttls_cannot_be_stripped_skipped_or_preceded(home, server):
    home.rules(settings=server.settings("starttls"))
    server.before(GREETING, p.refuse("Welcome", "PREAUTH"))
    fails(home, server, "STARTTLS")
    server.after_starttls = b"* OK [CAPABILITY IMAP4rev1 AUTH=PLAIN] injected\r\n"
    fails(home, server, "tampering")
    server.drop = ["STARTTLS"]
    fails(home, server, "STARTTLS")
    assert {command.name for command in server.commands} == {"STARTTLS"}


def test_a_password_command_that_fails_or_hangs(home, server):
    for command, words in [("exit 3", "status 3"), (":", "printed nothing"),
                           ("/bin/sleep 600; :", "did not finish"),
                           ("/usr/bin/yes", "did not finish")]:
        home.rules(settings=server.settings(password_command=command))
        fails(home, server, words, env=IMPATIENT if "finish" in words else None)
    assert not server.commands


def test_a_wrong_password_is_tried_once_and_not_repeated_to_the_terminal(home, server):
    server.before("AUTHENTICATE", lambda session: session.answer(
        f"NO what is {server.password}, or {session.command.text}?"))
    fails(home, server, "was refused")
    home.rules(settings=server.settings(password_command="echo wrong"))
    fails(home, server, "was refused")
    assert server.count == 2


@pytest.mark.parametrize("drop", [[], ["AUTH=PLAIN"], ["SASL-IR"]])
def test_any_password_stays_text_and_is_kept_nowhere(home, server, drop):
    server.drop = drop
    home.rules(settings=server.settings() + f'log = "{home.path}/log";')
    for password in ('a"b\\c d', 'pä"ss\\w{3}'):
        server.set_password(password)
        result = home.run("sweep")
        written = [result.stdout, result.stderr, *(data for data, _ in home.snapshot().values())]
        assert not any(password.encode() in data for data in written)


def drip(session):
    while True:
        session.send(b"* OK still here\r\n")
        time.sleep(0.1)


def flood(session):
    while True:
        session.send(b"* OK %s\r\n" % (b"x" * 1000) * 1000)


@pytest.mark.parametrize("action, words", [
    (silence, "no complete answer"), (drip, "no complete answer"), (flood, "without end"),
    (p.endless_line, "a line of over"), (p.huge_literal(), "a message of over"),
    (p.say(b'* LIST () "/" {99999999999999999999}\r\n'), "a string of over"),
    (p.close_in_literal, "closed"), (p.say(b"+ more\r\n"), "request for more"),
    (p.refuse(p.THROTTLED % 4500, "BAD"), "wait 5 seconds")])
def test_a_broken_server(home, server, action, words):
    server.before(r"UID FETCH .*\[\]", action)
    fails(home, server, words, env=IMPATIENT if "answer" in words else None)


def test_a_servers_last_words_stay_text(home, server):
    server.before("LIST", p.say(b"* BYE \x1b[2J\x9b\xe2\x80\xae\r\n"))
    fails(home, server, "closed")


@pytest.mark.skipif(SANITIZED, reason="the sanitizers keep what is freed")
@pytest.mark.parametrize("action", [flood, p.endless_line, p.huge_literal(100 << 20)])
def test_a_broken_server_takes_little_memory(home, server, action):
    server.before(r"UID FETCH .*\[\]", action)
    result = subprocess.run(["/usr/bin/time", "-f", "%M", PROGRAM, "sweep", "--dry-run"],
                            env=home.env, capture_output=True)
    assert int(result.stderr.split()[-1]) < 50_000


def test_responses_that_make_no_sense_are_passed_over(home, server):
    server.before("UID FETCH", p.say(
        b'* XYZ foo\r\n* 1 FETCH (WHAT 1)\r\n* 1 FETCH (UID 9 BODY[] "x\r\n* OK text {5}\r\n'
        b"* 1 FETCH ()\r\n* 1 FETCH (BODYSTRUCTURE " + b"(" * 50000 + b")\r\n"), times=None)
    assert home.sweep()["folded"] == 1


def test_a_full_mailbox(home):
    with DovecotServer(["MOVE"], "/", quota=len(FIRST + EDIT) + 200) as server:
        home.rules(settings=server.settings())
        server.fill([FIRST, EDIT])
        fails(home, server, "the mailbox is full")
        server.quota = None
        server.restart()
        assert home.sweep()["folded"] == 1


@pytest.mark.parametrize("command, reply, words", [
    ("CREATE .*Folded", "[CANNOT] Invalid mailbox name", "choose another name"),
    ("UID MOVE", p.OVER_QUOTA, "the mailbox is full"),
    ("SELECT", "[NOPERM] No", "would not open INBOX")])
def test_a_refusal_leaves_the_work_for_the_next_sweep(home, server, command, reply, words):
    server.before(command, p.refuse(reply), times=None)
    fails(home, server, words, "--new")
    server.reset()
    assert home.sweep("--new")["folded"] == 1


def test_a_refused_keyword_takes_nothing_else_with_it(home, server):
    home.rules('tags = ["bad", "fine"];', settings=server.settings() + "keywords = true;")
    server.before("UID STORE .*bad", p.refuse("[LIMIT] Too many keywords"), times=None)
    assert home.run("sweep", status=None).err.count("was refused") == 1
    assert where(server, FIRST, EDIT) == [(FOLDED, SEEN), ("INBOX", "fine")]


def test_the_servers_folder_names_stay_text(home, server):
    names = ['a"b\\c', "x {3}", ") UID EXPUNGE 1:*", "\u202eexe", "NIL"]
    for id, name in enumerate(names, 1):
        server.fill([comment("one", id=id), comment("two", 1, id=id)], name)
    before = state(server)
    shown = home.text("sweep", "--dry-run") + home.run("sweep", "x", status=66).err
    assert home.sweep()["folded"] == len(names) + 1
    shown += home.text("sweep", "--undo", "--dry-run") + home.text("sweep", "--undo")
    assert state(server) == before and not CONTROLS.search(shown)

    # Dovecot makes no such folders. The first is ESC [2J in modified UTF-7.
    server.before("LIST", p.say(b'* LIST () "/" "&ABs-[2J"\r\n'
                                b'* LIST () "/" {11}\r\na\r\ng9 CLOSE\r\n'
                                b'* LIST () "/" "\x1b[2J\xff"\r\n'), times=None)
    result = home.run("sweep", status=None)
    assert "[2J" in result.err and not CONTROLS.search(result.err + result.stdout.decode())


def test_names_from_mail_stay_text(home, server):
    """The folder is large enough for a lost cover to be searched for by its Message-ID."""
    ids = ['a"b\\@x', "a{3}", "a)\r\n g9 CLOSE@x", "\x1b[2J@x", "ü@x", "x" * 900]
    logins = ["a", "dependabot[bot]", "..", "INBOX", "a&b", "%*"]

    def mails(text, at):
        return [comment(text, at, id=n, actor=login, message_id=f"{at}{id}")
                for n, (id, login) in enumerate(zip(ids, logins), 1)]

    home.rules('folder = "By/{actor}"; tags = "by-{actor}";',
               settings=server.settings() + "keywords = true;")
    server.fill([ordinary() for _ in range(101)] + mails("two", 1))
    home.sweep()
    server.reset_uidvalidity()
    server.fill(mails("two", 2), "Later")
    assert home.sweep("Later")["folded"] >= 2 and server.sent("UID SEARCH .*Message-ID")
    assert "\x1b[2J" not in in_terminal(home, "sweep", "--refile", typed=b"y\n")
    assert all(re.match("INBOX$|Later$|By/|GitBox/|GitBox-claim-", folder)
               for folder in server.folders())
