"""`check` and `sweep` on a server: what they report, and how each bad day ends."""
import os
import pty
import subprocess

import pytest

from support.gmail import Gmail
from support.imap_proxy import OVER_QUOTA, THROTTLED, Proxy, cut, refuse
from support.imap_servers import CyrusServer, DovecotServer
from support.imap_session import GREETING, silence
from support.mails import comment

FIRST, EDIT = comment("It leaks."), comment("It leaks a socket.", 1)
UNTOUCHED = [("INBOX", set())] * 2


def settings(server, **imap):
    return server.settings(**imap) + 'folder = "GitBox/{repo}";'


@pytest.fixture
def proxy(home):
    with DovecotServer() as server, Proxy(server) as proxy:
        proxy.fill([FIRST, EDIT])
        home.configure(settings(proxy))
        yield proxy


def test_check_reports_a_server_that_has_everything(home, proxy):
    home.configure(settings(proxy) + "keywords = true;")
    mailbox = f"imap://{proxy.user}@127.0.0.1:{proxy.ports['tls']}"
    assert home.json("check")["server"] == {
        "mailbox": mailbox, "move": True, "uidplus": True, "idle": True, "keywords": True,
        "gmail": False, "can_move": True, "prefix": None, "separator": ".", "missing_folders": [],
        "filing": None, "filing_here": False, "differences": []}
    assert home.text("check").splitlines()[1:3] == [
        f"{mailbox}: logged in", "  Has      MOVE, UIDPLUS, IDLE, keywords"]
    assert proxy.places(FIRST, EDIT) == UNTOUCHED and not home.ledger.parent.exists()


@pytest.mark.parametrize("options, words", [
    ({"drop": ["MOVE"]}, "copied"), ({"drop": ["UIDPLUS"]}, "slower"),
    ({"drop": ["MOVE", "UIDPLUS"]}, "stays in its folder"), ({"drop": ["IDLE"]}, "few seconds"),
    ({"own_keywords": False}, "tags are not set")])
def test_check_says_what_will_differ(home, proxy, options, words):
    home.configure(settings(proxy) + "keywords = true;")
    vars(proxy).update(options)
    (difference,) = home.json("check")["server"]["differences"]
    assert words in difference and difference in " ".join(home.text("check").split())


def test_check_on_other_servers(home):
    with Gmail() as gmail:
        home.configure(gmail.settings(watch=["INBOX", "Lists", gmail.ALL]))
        found = home.json("check")["server"]
        assert found["gmail"] and found["missing_folders"] == ["Lists", gmail.ALL]
    with CyrusServer(".", "INBOX.") as cyrus:
        home.configure(cyrus.settings("starttls"))
        assert "A/B is INBOX.A.B there" in home.text("check")


def test_only_sweep_watch_and_check_connect(home, proxy):
    home.run("init", "-c", home.path / "new", "--me", "me", "--imap", "a@b", "--host", "127.0.0.1",
             "--password-command", f": >{home.path}/asked")
    home.filter(FIRST)
    for command in ("deliver", "import", "explain", "threads", "stats", "tags"):
        home.run(command, input=EDIT)
    assert home.json("check", "--maildir", home.maildir)["server"] is None
    home.sweep("--maildir", home.maildir)
    home.configure(settings(proxy) + "colour = 1;")
    home.run("check", status=78)
    assert proxy.connections == 0 and not (home.path / "asked").exists()


def test_explain_takes_the_ledgers_word(home, proxy):
    home.sweep("--refile")
    assert "Folded    a repeat" in home.text("explain", input=comment("It leaks a socket.", 2))


@pytest.mark.parametrize("command", ["deliver", "import"])
def test_a_maildir_does_not_share_the_ledger_silently(home, proxy, command):
    assert "--ledger" in home.run(command, input=FIRST).err
    assert home.run(command, "--ledger", home.path / "own.db", input=EDIT).err == ""
    assert len(home.paths()) == 2


def fault(when, *actions):
    return lambda proxy: proxy.before(when, *actions, times=None) and {}


def showing(certificate):
    return lambda proxy: setattr(proxy, "certificate", certificate) or {}


# What to do to the proxy, which gives settings; the status; and some words of the advice.
AT_LOGIN = {
    "wrong password": (lambda _: {"password_command": "echo wrong"}, 77, "app password"),
    "failing command": (lambda _: {"password_command": "exit 3"}, 78, "run it by hand"),
    "hanging command": (lambda _: {"password_command": "/bin/sleep 600"}, 78, "run it by hand"),
    "another's certificate": (showing("other-host"), 69, "certificate"),
    "expired certificate": (showing("expired"), 69, "certificate"),
    "silent server": (fault(GREETING, silence), 75, "try again later"),
    "throttling": (fault("LIST", refuse(THROTTLED % 90_000, "BAD")), 75, "wait 90 seconds"),
    "no list": (fault("LIST", refuse("Not for you")), 76, "IMAP is enabled"),
    "lost connection": (fault("SELECT|EXAMINE", cut), 75, "try again later"),
}
AT_WORK = {
    "full": (fault("UID MOVE", refuse(OVER_QUOTA)), 73, "free some space"),
    "refused name": (fault("CREATE .*Folded", refuse("Bad name")), 78, "choose another name"),
    "lost while reading": (fault("UID FETCH", cut), 75, "try again later"),
    "lost while moving": (fault("UID MOVE", cut), 75, "try again later"),
}


@pytest.mark.parametrize("command, day", [
    *((command, day) for command in ("check", "sweep --refile") for day in AT_LOGIN),
    *(("sweep", day) for day in AT_WORK), ("sweep --dry-run", "lost while reading")])
def test_a_bad_day_gets_one_line_and_a_status(home, proxy, command, day):
    prepare, status, advice = {**AT_LOGIN, **AT_WORK}[day]
    home.configure(settings(proxy, **prepare(proxy)))
    hurry = {"GITBOX_IMAP_TIMEOUT": "3"} if day in ("hanging command", "silent server") else {}
    result = home.run(*command.split(), status=status, env=hurry)
    (line,) = result.err.splitlines()
    assert advice in line
    assert command == "check" or status != 75 or result.stdout == b""
    assert proxy.places(FIRST, EDIT) == UNTOUCHED


def test_json_stays_whole_on_a_bad_day(home, proxy):
    proxy.before("UID FETCH|SELECT", cut, times=None)
    found = home.json("check", status=75)
    assert (found["ok"], found["server"]) == (False, None)
    assert home.json("sweep", "--dry-run", status=75)["summary"]["failed"]


def test_a_refused_keyword_gets_one_line_and_a_status(home, proxy):
    home.rules('tags = "odd";', settings=settings(proxy) + "keywords = true;")
    proxy.before("UID STORE .*odd", refuse("Too many keywords"), times=None)
    (line,) = home.run("sweep", status=78).err.splitlines()
    assert "rename or drop" in line


def at_the_prompt(home, meanwhile, *arguments):
    """Answers yes once `meanwhile` has run. Returns the status and the rest of standard error."""
    master, slave = pty.openpty()
    with home.start("sweep", *arguments, stdin=slave, stdout=subprocess.DEVNULL,
                    stderr=subprocess.PIPE) as process:
        said = b""
        while not said.endswith(b"[y/N] "):
            said += (byte := process.stderr.read(1))
            assert byte, said
        meanwhile()
        os.write(master, b"y\n")
        said += process.stderr.read()
    os.close(master)
    os.close(slave)
    return process.returncode, said.decode()


def test_the_connection_need_not_outlast_the_prompt(home, proxy):
    assert at_the_prompt(home, proxy.disconnect, "--refile") == (0, "Make 2 moves? [y/N] ")
    assert [place[0] for place in proxy.places(FIRST, EDIT)] == ["GitBox.Folded", "GitBox.kite"]


def test_one_withheld_message_does_not_withhold_the_plan(home, proxy):
    proxy.empty_fetch(1, times=None)
    assert "Refile to GitBox/kite" in home.text("sweep", "--refile", "--dry-run", status=76)
    assert at_the_prompt(home, lambda: None, "--refile")[0] == 76
    assert proxy.status() == 1


def test_no_ledger_is_set_aside_for_a_server_that_has_gone(home, proxy):
    home.sweep()
    status, _ = at_the_prompt(home, lambda: proxy.before(GREETING, cut), "--refile", "--rebuild")
    assert status == 75 and not list(home.ledger.parent.glob("*.old*"))


def test_a_server_that_cannot_move_says_so_once(home, proxy):
    proxy.drop = ["MOVE", "UIDPLUS"]
    status, said = at_the_prompt(home, proxy.disconnect, "--refile")
    assert (status, said.count("gitbox-filter: "), said.count("no safe way to move")) == (0, 1, 1)


def test_a_run_is_undone_only_in_its_own_mailbox(home, proxy):
    home.place(comment("a", number=8), comment("b", 1, number=8))
    on_server = home.sweep("--refile")["run"]
    on_disk = home.sweep("--refile", "--maildir", home.maildir)["run"]
    proxy.reset()
    assert "no --maildir" in home.run("sweep", "--undo", str(on_server), "--maildir", home.maildir,
                                      status=64).err
    moved = home.maildir.rename(home.path / "moved")
    assert "with --maildir" in home.run("sweep", "--undo", str(on_disk), status=64).err
    moved.rename(home.maildir)
    assert home.sweep("--undo")["moves"] == 2
    home.configure(settings(proxy, user="bob"))
    assert proxy.user in home.run("sweep", "--undo", status=64).err
    assert proxy.connections == 0
    home.configure(settings(proxy))
    assert home.sweep("--undo")["moves"] == 2
    assert proxy.places(FIRST, EDIT) == UNTOUCHED
