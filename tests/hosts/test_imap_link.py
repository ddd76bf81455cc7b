"""A link that is slow, silent or dead. Round trips are counted, not timed."""
import signal
import time

import pytest

from support.imap_delay import Delay
from support.imap_driver import Driver
from support.imap_kinds import hosting
from support.imap_servers import CyrusServer, DovecotServer
from support.imap_session import GREETING, Answered, silence
from support.mails import ordinary, review
from support.processes import wait_until


@pytest.mark.parametrize("make", [
    DovecotServer, lambda: DovecotServer(["LIST-STATUS"]), CyrusServer],
    ids=["dovecot", "without LIST-STATUS", "cyrus"])
def test_a_look_at_all_folders_takes_few_round_trips(make):
    with make() as server, Delay(server, 0) as link, Driver(link) as computer:
        for n in range(20):
            server.append(ordinary(), f"F{n}")
        assert len(computer("news").split()) == 20
        link.round_trip, link.turns = 0.2, 0
        assert computer("news") == "" and link.turns <= 4
        link.round_trip = 0
        server.append(ordinary(), "F3")
        server.append(ordinary())
        assert computer("news") == "F3 INBOX"


def test_a_deleted_or_moved_notice_costs_status_few_round_trips(home):
    mails = [review("@me?", 1, id=n, number=n) for n in range(1, 7)]
    with DovecotServer() as server, Delay(server, 0) as link:
        home.rules(settings=link.settings())
        for n in range(20):
            server.fill([ordinary(), *mails[n:n + 1]], f"F{n}")
        home.sweep()
        server.delete(mails[0])
        server.move(mails[1], "F19")
        home.sweep()
        server.move(mails[2], "F18")
        link.round_trip, link.turns = 0.2, 0
        turns = home.json("status", "--all")["your_turn"]
        assert sorted(turn["unread"] for turn in turns) == [0] + [1] * 5 and link.turns <= 20


def test_flags_alone_come_with_keywords_arrival_and_size(home):
    mail = ordinary()
    with hosting(home) as server, Driver(server) as computer:
        with server.client() as imap:
            imap.append("INBOX", "(\\Seen work)", '" 1-Mar-2021 10:00:00 -0130"', mail)
        size = len(mail) + mail.count(b"\n")
        assert computer("flags") == f"\\Seen work 1614598200 {size}"


@pytest.mark.parametrize("command", [GREETING, "AUTHENTICATE", "LIST"])
def test_the_callers_timeout_is_for_the_server_alone(home, command, capfd):
    slow = "/bin/sleep 1.5; /bin/cat {}/password"
    with hosting(home) as server:
        fault = server.before(command, silence)
        with Driver(server, timeout=1, password_command=slow.format(server.path)) as computer:
            assert computer("reconnect") == "failed" and fault.fired
    assert "within 1 seconds" in capfd.readouterr().err


@pytest.mark.parametrize("drop", [[], ["IDLE"]])
def test_after_a_sleep_a_dead_connection_is_noticed(home, drop, capfd):
    with hosting(home) as server, Driver(server, timeout=16) as computer:
        server.drop = drop
        computer.start("wait")
        assert wait_until(lambda: server.sent("IDLE|NOOP"), 60)
        time.sleep(0.3)
        computer.process.send_signal(signal.SIGSTOP)
        server.freeze()
        time.sleep(3.5)
        computer.process.send_signal(signal.SIGCONT)
        assert computer.answer() == "failed"
    assert "within 2 seconds" in capfd.readouterr().err


def test_a_server_that_lets_replies_overtake_each_other(home):
    def hold(session):
        held.append(b"".join(part for response in session.held for part in response))
        raise Answered

    def release(session):
        while held:
            session.held.append([held.pop()])

    held, mails = [], [review("@me?", 1, id=n, number=n) for n in range(1, 4)]
    with hosting(home) as server:
        for n, mail in enumerate(mails):
            server.append(mail, f"F{n}")
        home.sweep()
        server.flag(mails[0], "\\Seen")
        server.reset()
        fault = server.after("UID FETCH", hold)
        server.after("EXAMINE", release, times=None)
        turns = home.json("status", "--all")["your_turn"]
        assert fault.fired and sorted(turn["unread"] for turn in turns) == [0, 1, 1]
