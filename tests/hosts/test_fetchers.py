"""fetchmail and getmail, against a POP3 stand-in on loopback."""
import socketserver
import threading

import pytest

from support.home import FOLDED
from support.hosts import CONTRIB, hand_over, install_program, need, run_as_user
from support.mails import comment, crlf, ordinary


class Pop3(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"+OK\r\n")
        mails = {b"%d" % n: crlf(mail) for n, mail in enumerate(self.server.mails, 1)}
        for line in self.rfile:
            verb, *arguments = line.upper().split()
            self.wfile.write(self.answer(mails, verb, arguments))

    def answer(self, mails, verb, arguments):
        if verb == b"STAT":
            return b"+OK %d 1000\r\n" % len(mails)
        if verb == b"LIST" and arguments:
            return b"+OK %s %d\r\n" % (arguments[0], len(mails[arguments[0]]))
        if verb in (b"LIST", b"UIDL"):
            return b"+OK\r\n" + b"".join(
                b"%s %d\r\n" % (n, len(mail) if verb == b"LIST" else int(n))
                for n, mail in mails.items()) + b".\r\n"
        if verb in (b"RETR", b"TOP"):
            return b"+OK\r\n" + mails[arguments[0]] + b".\r\n"
        if verb == b"DELE":
            self.server.deleted += 1
        return b"+OK\r\n" if verb in (b"USER", b"PASS", b"DELE", b"QUIT") else b"-ERR\r\n"


@pytest.fixture
def server():
    with socketserver.TCPServer(("127.0.0.1", 0), Pop3) as pop3:
        pop3.mails, pop3.deleted = [comment("one"), comment("two", 1), ordinary()], 0
        threading.Thread(target=pop3.serve_forever, args=(0.01,)).start()
        yield pop3
        pop3.shutdown()


def fetchmail(home, port):
    need("fetchmail")
    rc = home.path / "fetchmailrc"
    rc.write_text(f'set no bouncemail\npoll 127.0.0.1 port {port} proto pop3 no dns auth password\n'
                  'user "u" password "p" sslproto "" fetchall\n'
                  + (CONTRIB / "fetchmail/fetchmailrc").read_text())
    rc.chmod(0o600)
    hand_over(home)
    run_as_user(home, "fetchmail", "-f", rc, "--pidfile", home.path / "pid", status=None)


def getmail(home, port):
    need("getmail")
    recipe = (CONTRIB / "getmail/getmailrc").read_text().replace("/usr/bin", f"{home.path}/bin")
    (home.path / "getmailrc").write_text(
        f"[retriever]\ntype = SimplePOP3Retriever\nserver = 127.0.0.1\nport = {port}\n"
        f"username = u\npassword = p\n[options]\ndelete = true\n{recipe}")
    hand_over(home)
    run_as_user(home, "getmail", "--getmaildir", home.path, status=None)


@pytest.mark.parametrize("fetch", [fetchmail, getmail])
def test_delivery(home, server, fetch):
    install_program(home)
    fetch(home, server.server_address[1])
    assert sorted((s.dir, s.headers.get("Verdict")) for s in home.stored()) == [
        ("", None), (FOLDED, "new"), (".GitBox.kite", "revised")]
    assert server.deleted == 3


@pytest.mark.parametrize("fetch", [fetchmail, getmail])
def test_mail_stays_on_the_server_if_it_cannot_be_stored(home, server, fetch):
    install_program(home)
    home.maildir.write_text("not a directory")
    fetch(home, server.server_address[1])
    assert home.ledger.exists()
    assert server.deleted == 0
