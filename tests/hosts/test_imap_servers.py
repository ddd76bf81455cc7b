"""The stand-ins do what they claim, or the tests that use them would pass for no reason."""
import email
import imaplib
import re
import socket
import ssl
from contextlib import contextmanager

import pytest

from support import imap_proxy as p
from support.gmail import Gmail
from support import mails as m
from support.imap_account import HOST, contents, listing, ok, quote
from support.imap_servers import GERMAN, CyrusServer, DovecotServer
from support.imap_session import silence
from support.processes import children

A, B, C = (m.ordinary(f"{word} {{3}}\n") for word in ("one", "two", "three"))


@contextmanager
def connect(account, security="tls", host=HOST, login=True):
    context = ssl.create_default_context(cafile=account.ca_file)
    if security == "tls":
        imap = imaplib.IMAP4_SSL(host, account.ports["tls"], ssl_context=context, timeout=30)
    else:
        imap = imaplib.IMAP4(host, account.ports["starttls"], timeout=30)
        imap.starttls(context)
    with imap.sock, imap.file:
        if login:
            imap.login(account.user, account.password)
            ok(imap.select())
        yield imap


def use_token(account, token):
    with connect(account, login=False) as imap:
        imap.authenticate("XOAUTH2", lambda challenge: "" if challenge else
                          f"user={account.user}\1auth=Bearer {token}\1\1")


def offered(imap):
    return set(ok(imap.capability())[-1].decode().split())


@pytest.fixture
def server():
    with DovecotServer() as server:
        server.fill([A, B, C])
        server.create("Other")
        yield server


@pytest.fixture
def proxy(server):
    with p.Proxy(server) as proxy:
        yield proxy


@pytest.mark.parametrize("kind", [DovecotServer, CyrusServer])
@pytest.mark.parametrize("separator, prefix", [("/", ""), (".", "INBOX.")])
def test_a_server_keeps_the_readers_changes_and_leaves_nothing(kind, separator, prefix):
    others, folder = children(), f"{prefix}Grüße{separator}R&D"
    with kind(separator=separator, prefix=prefix) as server:
        server.append(A, flags="work")
        server.fill([B, C], flags="\\Seen")
        server.move(A, folder)
        server.flag(A, "\\Flagged")
        server.delete(B)
        server.restart()
        assert server.places(A, C) == [(folder, {"work", "\\Flagged"}), ("INBOX", {"\\Seen"})]
        for security in server.ports:
            with connect(server, security) as imap:
                assert ok(imap.namespace())[0].startswith(f'(("{prefix}" "{separator}"))'.encode())
    assert children().keys() <= others.keys() and not server.path.exists()


def test_dovecots_options():
    with DovecotServer(without=["MOVE", "UIDPLUS"], special=GERMAN, quota=2000) as server:
        with connect(server) as imap:
            assert offered(imap) & {"MOVE", "UIDPLUS", "IDLE"} == {"IDLE"}
            assert "\\Trash" in listing(imap)["Gelöschte Elemente"]
            assert b"[OVERQUOTA]" in imap.append("INBOX", None, None, A * 20)[1][0]
        assert server.subscribed() == sorted(GERMAN.values())
        with p.Proxy(server) as proxy, connect(proxy) as imap:
            assert b"APPENDUID" not in ok(imap.append("INBOX", None, None, A))[0]
            with pytest.raises(imap.error, match="Unknown command"):
                imap.uid("MOVE", "1", "Archiv")


@pytest.mark.parametrize("name, host, error", [("expired", HOST, "expired"),
                                               ("other-host", HOST, "mismatch"),
                                               ("bridge", "localhost", "mismatch")])
def test_each_bad_certificate_has_its_own_fault(name, host, error):
    with DovecotServer(certificate=name) as server, p.Proxy(server, certificate=name) as proxy:
        for account in server, proxy:
            with pytest.raises(ssl.SSLCertVerificationError, match=error), \
                    connect(account, host=host):
                pass


def test_restoring_keeps_uids_and_a_new_uidvalidity_keeps_none(server):
    def state():
        with server.client() as imap:
            return server.status(item="UIDVALIDITY"), contents(imap, "INBOX")

    before, snapshot = state(), server.snapshot()
    server.move(A, "New")
    server.restore(snapshot)
    assert state() == before and "New" not in server.folders()
    server.reset_uidvalidity()
    validity, mail = state()
    assert validity > before[0] and all(mail[uid] != before[1][uid] for uid in before[1])


@pytest.mark.parametrize("stage, moved", [("before", 0), ("after", 1)])
def test_a_cut_falls_on_the_chosen_side_of_a_command(proxy, stage, moved):
    with connect(proxy, "starttls") as imap, pytest.raises(imap.abort):
        fault = getattr(proxy, stage)(proxy.count + 1, p.call(proxy.delete, B), p.cut)
        imap.uid("MOVE", "1", "Other")
    assert (fault.fired, proxy.status("Other"), len(proxy.messages())) == (1, moved, 2)
    assert [command.tls for command in proxy.sent("STARTTLS|LOGIN")] == [False, True]


def test_literals_and_idle_pass_through_and_are_logged(proxy):
    with connect(proxy) as imap:
        count = proxy.count
        ok(imap.append("Other", None, None, A * 50))
        assert proxy.count == count + 1 and proxy.longest < 100 and proxy.saw(proxy.password)
        proxy.after("IDLE", p.call(proxy.append, A))
        imap.send(b"i IDLE\r\n")
        assert imap.readline().startswith(b"+") and imap.readline() == b"* 4 EXISTS\r\n"
        imap.send(b"DONE\r\n")
        while not imap.readline().startswith(b"i OK"):
            pass
        assert contents(imap, "Other") == {1: (set(), A * 50)}


def test_a_failing_hook_fails_the_test(server):
    with pytest.raises(AssertionError, match="no such mail"), p.Proxy(server) as proxy:
        proxy.before("NOOP", p.call(server.delete, b"absent"))
        with connect(proxy) as imap, pytest.raises(imap.abort):
            imap.noop()


def test_broken_replies(proxy):
    @contextmanager
    def reply(action):
        with connect(proxy) as imap:
            proxy.after("FETCH", action)
            imap.send(b"a FETCH 1 BODY.PEEK[]\r\n")
            yield imap

    with reply(p.endless_line) as imap:
        assert len(imap.file.readline(2_000_000)) == 2_000_000
    with reply(p.huge_literal()) as imap:
        assert imap.readline().endswith(b"{4294967295}\r\n") and len(imap.read(99_999)) == 99_999
    with reply(p.close_in_literal) as imap:
        assert int(re.search(rb"\{(\d+)", imap.readline())[1]) // 2 == len(imap.file.read())
    with reply(silence) as imap, pytest.raises(TimeoutError):
        imap.sock.settimeout(0.2)
        imap.readline()
    with connect(proxy) as imap:
        proxy.drip = 0.001
        imap.send(b"a NOOP\r\n")
        assert imap.sock.recv(100) == b"a"
    proxy.drip = 0
    with connect(proxy) as imap, pytest.raises(TimeoutError):
        proxy.freeze()
        imap.sock.settimeout(0.2)
        imap.noop()


def test_plain_text_follows_starttls(proxy):
    proxy.after_starttls = b"* OK injected\r\n"
    with socket.create_connection((HOST, proxy.ports["starttls"]), 30) as plain:
        plain.recv(1000)
        plain.sendall(b"a STARTTLS\r\n")
        assert plain.recv(1000) == b"a OK Begin TLS\r\n* OK injected\r\n"


def test_refusals(proxy):
    proxy.drop, proxy.add, proxy.own_keywords = ["IDLE"], ["X-NEW"], False
    proxy.before("CREATE", p.refuse(p.OVER_QUOTA))
    with connect(proxy) as imap:
        assert offered(imap) & {"IDLE", "X-NEW", "STARTTLS"} == {"X-NEW"}
        assert imap.create("New") == ("NO", [p.OVER_QUOTA.encode()])
        ok(imap.create("New"))
        assert b"*" not in imap.response("PERMANENTFLAGS")[1][0]
        ok(imap.uid("STORE", "1", "+FLAGS", "(work \\Seen)"))
        assert contents(imap, "INBOX")[1][0] == {"\\Seen"}


def test_an_expired_token_is_refused_and_the_next_is_not(proxy):
    old = proxy.token
    use_token(proxy, old)
    assert proxy.saw(old) and not proxy.saw(proxy.password)
    proxy.before("NOOP", p.expire_token)
    with connect(proxy) as imap, pytest.raises(imap.abort, match="AccessTokenExpired"):
        imap.noop()
    with pytest.raises(imap.error, match="AUTHENTICATIONFAILED"):
        use_token(proxy, old)
    use_token(proxy, proxy.token)


def test_the_quirks_of_yahoo_and_microsoft(proxy):
    proxy.wrong_copyuid = proxy.rewrite_bodies = True
    proxy.empty_fetch(2)
    with connect(proxy) as imap:
        assert len(ok(imap.uid("FETCH", "1:*", "FLAGS"))) == 3
        assert [list(contents(imap, "INBOX", False)) for _ in range(2)] == [[1, 3], [1, 2, 3]]
        head, mail = ok(imap.uid("FETCH", "1", "(RFC822.SIZE BODY.PEEK[])"))[0]
        assert int(re.search(rb"SIZE (\d+)", head)[1]) != len(mail) and b"one {3}" not in mail
        assert email.message_from_bytes(mail).get_payload(decode=True) == b"one {3}\r\n"
        assert ok(imap.uid("FETCH", "1", "BODY.PEEK[]<9.300>"))[0][1] == mail[9:309]
        ok(imap.uid("MOVE", "1:3", "Other"))
        assert imap.response("COPYUID")[1][0].endswith(b" 1:3 2,3,1")


def test_gmails_folders_are_labels():
    with Gmail() as gmail, connect(gmail) as imap:
        gmail.fill([A, B, B])
        gmail.copy(A, "Work")
        folders = listing(imap)
        assert "X-GM-EXT-1" in offered(imap) and "\\Noselect" in folders["[Gmail]"]
        assert all(role in folders[name] for role, name in gmail.ROLES.items())
        ok(imap.create("Lists/Kite"))
        ok(imap.select())
        ok(imap.uid("STORE", "1", "+FLAGS", "(\\Flagged)"))
        item = ok(imap.uid("FETCH", "1", "(X-GM-MSGID X-GM-LABELS)"))[-1]
        assert b'X-GM-LABELS ("Work" "\\\\Starred")' in item
        ok(imap.uid("MOVE", "1", "Lists/Kite"))
        assert [message[:2] for message in gmail.messages() if message[2] == A] == [
            (name, {"\\Flagged"}) for name in ("Lists/Kite", "Work", gmail.ALL, gmail.FLAGGED)]
        ok(imap.select(quote(gmail.ALL)))
        assert re.search(rb"X-GM-MSGID \d+", item)[0] in imap.uid("FETCH", "1", "X-GM-MSGID")[1][0]
        ok(imap.uid("MOVE", "1", quote(gmail.TRASH)))
        assert not gmail.deletions
        ok(imap.select())
        ok(imap.store("1", "+FLAGS", "(\\Deleted)"))
        ok(imap.expunge())
        assert [command.name for command in gmail.deletions] == ["STORE", "EXPUNGE"]
        assert gmail.places(A, B) == [(gmail.TRASH, {"\\Flagged"}), (gmail.ALL, set())]
