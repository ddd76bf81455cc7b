"""The claim on the server that says which computer files mail."""
import itertools
import signal
from contextlib import ExitStack

import pytest

from support import imap_proxy as p
from support.faults import STRIDE
from support.imap_account import ok, quote
from support.imap_driver import Driver
from support.imap_kinds import KINDS, spelt
from support.imap_servers import DovecotServer
from support.mails import ordinary
from support.processes import wait_until

MAILS = [ordinary(f"{n}\n") for n in range(3)]


@pytest.fixture(params=["dovecot", "prefix", "gmail", "cyrus", "old-cyrus"])
def server(request):
    with KINDS[request.param][0]() as server:
        yield server


@pytest.fixture(params=[[], ["MOVE"]], ids=["move", "no-move"])
def proxy(request):
    with DovecotServer(request.param, "/") as server, p.Proxy(server) as proxy:
        yield proxy


def claims(server):
    return [folder for folder in server.folders() if "GitBox-claim" in folder]


def test_it_is_taken_renewed_released_and_taken_over(server):
    with Driver(server, "My.Desk/1") as desk, Driver(server, "laptop") as laptop:
        assert (desk("read"), desk("take"), desk("read")) == ("none 0", "taken", "ours 1 my-desk-1")
        assert claims(server) == [spelt(server, "GitBox-claim-1-my-desk-1")]
        assert not set(claims(server)) & set(server.subscribed())
        assert laptop("read") == "held 1 my-desk-1"
        assert (desk("take"), laptop("take")) == ("taken", "missed")
        assert (laptop("release"), desk("read")) == ("released", "ours 2 my-desk-1")
        assert (desk("release"), laptop("read"), laptop("take")) == ("released", "free 3", "taken")
        assert (desk.take(), laptop("read")) == ("taken", "held 5 my-desk-1")
        assert len(claims(server)) == 1


@pytest.mark.parametrize("kind", ["dovecot", "prefix", "cyrus"])
def test_of_several_at_once_at_most_one_gets_it(kind):
    with KINDS[kind][0]() as server, ExitStack() as stack:
        server.status()
        computers = [stack.enter_context(Driver(server, name)) for name in "abc"]
        winners = []
        for _ in range(10):
            for computer in computers:
                computer("read")
            for computer in computers:
                computer.start("take")
            winners.append([computer.answer() for computer in computers].count("taken"))
            assert sum(computer("read").startswith("ours") for computer in computers) <= 1
        # Of three that also create it, one may displace another, whose next apply() finds that out.
        assert max(winners[1:]) == 1


def test_one_that_creates_it_too_late_does_not_get_it(server):
    with Driver(server, "a") as first, Driver(server, "z") as late:
        assert (late("read"), first.take(), late("take")) == ("none 0", "taken", "missed")
        assert (late("read"), first.take()) == ("held 1 a", "taken")


def test_the_reader_deletes_it_or_puts_mail_in_it(server):
    with Driver(server) as computer:
        computer.take()
        with server.client() as imap:
            ok(imap.delete(quote(claims(server)[0])))
        server.append(MAILS[0])
        assert (computer("file"), computer("read"), computer("take")) == ("0", "none 0", "taken")
        server.move(MAILS[0], claims(server)[0], "INBOX")
        assert "claim" not in computer("news")
        assert (computer.take(), computer("read")) == ("taken", "ours 2 one")
        found = spelt(server, "GitBox-found-2-one")
        assert server.status(found) == 1 and found in server.subscribed()
        assert [server.status(folder) for folder in claims(server)] == [0]


@pytest.mark.parametrize("command", ["CREATE", "RENAME"])
def test_a_server_that_refuses_it(proxy, command, capfd):
    proxy.before(command, p.refuse("[NOPERM] Not here"), times=None)
    with Driver(proxy) as computer:
        assert [computer.take() for _ in range(2)] == ["refused"] * 2
    assert capfd.readouterr().err.count("Not here") == 1


def test_reading_it_costs_nothing_beyond_the_list_of_folders(proxy):
    with Driver(proxy) as computer:
        computer.take()
        count = proxy.count
        assert computer("read") == "ours 1 one" and proxy.count == count + 1


def test_a_renewal_whose_reply_is_lost_still_holds(proxy):
    with Driver(proxy) as computer:
        computer.take()
        proxy.after("RENAME", p.cut)
        assert (computer.take(), computer("reconnect")) == ("failed", "connected")
        assert computer("read") == "ours 2 one"


def test_it_is_released_after_a_signal(proxy):
    with Driver(proxy) as computer:
        computer.take()
        computer.start("wait")
        assert wait_until(lambda: proxy.sent("IDLE"), 60)
        computer.process.send_signal(signal.SIGTERM)
        assert (computer.answer(), computer("release")) == ("failed", "released")
    assert claims(proxy) == ["GitBox-claim-2"]


@pytest.mark.parametrize("command", ["EXAMINE", "SELECT", "CREATE .Filed"])
def test_a_computer_that_has_lost_it_moves_nothing(proxy, command):
    proxy.fill(MAILS)
    with Driver(proxy, "desk") as desk, Driver(proxy.server, "laptop") as laptop:
        desk.take()
        proxy.before(command, p.call(laptop.take))
        assert desk("file") == "0" and not proxy.sent("UID (MOVE|COPY|STORE)")
        assert laptop("file") == "3"
    assert proxy.places(*MAILS) == [("Filed", set())] * 3


def test_a_command_that_is_held_up_until_another_has_done_the_work(proxy):
    proxy.fill(MAILS)
    with Driver(proxy, "desk") as desk, Driver(proxy.server, "laptop") as laptop:
        desk.take()
        proxy.before("UID (MOVE|COPY)", p.call(laptop.take), p.call(laptop, "file"))
        desk("file")
    assert proxy.places(*MAILS) == [("Filed", set())] * 3


@pytest.mark.parametrize("releases", [False, True])
def test_wherever_one_is_cut_off_the_next_leaves_no_mail_doubled(proxy, releases):
    """Two that are alike in every way stay two."""
    mails = [MAILS[0], *MAILS]
    with proxy.client() as imap:
        for mail in mails:
            ok(imap.append("INBOX", None, '"01-Mar-2021 10:00:00 +0000"', mail))
    snapshot = proxy.snapshot()
    for number in itertools.count(1, STRIDE):
        proxy.reset()
        proxy.restore(snapshot)
        with Driver(proxy, "desk") as desk, Driver(proxy.server, "laptop") as laptop:
            desk.take()
            fault = proxy.after(proxy.count + number, p.cut)
            desk("file")
            proxy.faults.clear()
            if releases:
                assert (desk("reconnect"), desk("release")) == ("connected", "released")
            assert laptop.take() == "taken"
            laptop("file")
        assert proxy.places(*mails) == [("Filed", set())] * 4, number
        assert "_" not in claims(proxy)[0]
        if not fault.fired:
            break
    assert number > 10
