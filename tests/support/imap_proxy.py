"""A proxy before a DovecotServer, for what only hosted services and bad days do.

    with DovecotServer() as server, Proxy(server) as proxy:
        home.configure(proxy.settings())
        fault = proxy.after("UID MOVE", cut)

It passes on one command at a time, so "before" and "after" are exact even if the client pipelines.
A command or response is a list: a line, and then a literal and a line for each literal in it.
"""
import re
import select
import socket
import threading
import time

from support.imap_account import HOST, Account
from support.imap_session import Command, Fault, Session, mispair, reencode, system_flags

OVER_QUOTA = "[OVERQUOTA] Quota exceeded (mailbox for user is full)"
THROTTLED = "Request is throttled. Suggested Backoff Time: %d milliseconds"


# Actions, for Proxy.before and Proxy.after. Each is called with the Session.

def cut(session):
    raise EOFError


def call(function, *arguments, **options):
    """The command waits for it. To be sure that a killed client gets no reply, follow with cut."""
    def action(session):
        try:
            function(*arguments, **options)
        except BaseException as error:  # pytest.fail raises no Exception
            session.proxy.errors.append(error)
            raise EOFError
    return action


def refuse(text, status="NO"):
    def action(session):
        session.answer(f"{status} {text}")
    return action


def say(data):
    """Any bytes, ahead of the reply."""
    return lambda session: session.send(data)


def endless_line(session):
    session.send(b"* OK ")
    while True:
        session.send(b"x" * 65536)


def huge_literal(size=2 ** 32 - 1):
    def action(session):
        session.send(b"* 1 FETCH (UID 1 BODY[] {%d}\r\n" % size)
        for start in range(0, size, 65536):
            session.send(b"x" * min(65536, size - start))
        session.send(b")\r\n")
    return action


def close_in_literal(session):
    """After a command, half way through the reply's first literal; failing that, one of its own."""
    for response in session.held:
        if len(response) > 1:
            session.send(response[0] + response[1][:len(response[1]) // 2])
            raise EOFError
        if response[0].startswith(b"*"):
            session.send(response[0])
    session.send(b"* 1 FETCH (UID 1 BODY[] {100}\r\nFrom: ")
    raise EOFError


def expire_token(session):
    """In Microsoft's words. Only running the password command again gives a token that works."""
    session.proxy.set_token(session.proxy.token + "-renewed")
    session.send(b"* BYE Session invalidated - AccessTokenExpired\r\n")
    raise EOFError


class Proxy(Account):
    """The options can be changed at any time. The reader's client goes straight to the server.

    drop, add       capabilities. The commands and codes of those that are missing go with them
    drip            seconds between the bytes sent
    wrong_copyuid   Yahoo: the right UIDs, but none paired with its own message
    rewrite_bodies  Microsoft 365: BODY[] has another transfer encoding, and RFC822.SIZE is off
    own_keywords    if false, PERMANENTFLAGS has no \\*, and STORE ignores keywords
    rewrite         takes a command's text and an untagged response, and gives the bytes to send
    after_starttls  plain text that follows the OK to STARTTLS in the same packet
    """

    def __init__(self, server, drop=(), add=(), drip=0, wrong_copyuid=False, rewrite_bodies=False,
                 own_keywords=True, after_starttls=b"", certificate="good"):
        self.server, self.drop, self.add, self.drip = server, drop, add, drip
        self.wrong_copyuid, self.rewrite_bodies = wrong_copyuid, rewrite_bodies
        self.own_keywords, self.after_starttls = own_keywords, after_starttls
        self.certificate, self.rewrite = certificate, None
        self.errors, self._sessions, self._lock = [], [], threading.Lock()
        self.reset()

    def __getattr__(self, name):
        return getattr(self.server, name)

    def __enter__(self):
        self._listeners = {socket.create_server((HOST, 0)): name for name in ("tls", "starttls")}
        self.ports = {name: each.getsockname()[1] for each, name in self._listeners.items()}
        self._stop, self._stopped = socket.socketpair()
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        """Raises what went wrong in a hook, which its own thread could tell nobody."""
        self._stop.close()
        self._thread.join()
        for each in (self._stopped, *self._listeners):
            each.close()
        self.disconnect()
        if self.errors:
            raise self.errors[0]

    def reset(self):
        """Ends every session, forgets faults and log, and counts from 1 again."""
        self.disconnect()
        self.faults, self.commands, self.server_names, self.connections = [], [], [], 0

    def disconnect(self):
        for session in list(self._sessions):
            session.end()
            if session.thread is not threading.current_thread():
                session.thread.join(60)
                self._sessions.remove(session)

    def freeze(self):
        """The open connections go silent, as when a router forgets them. New ones work."""
        for session in self._sessions:
            session.frozen = True

    def fill(self, *arguments, **options):
        self.server.fill(*arguments, **options)

    def before(self, when, *actions, times=1):
        """Acts before the server gets a command. The Fault that it returns counts its firings.

        `when` is the command's number, from 1 and across connections; or a pattern for the start
        of its text; or GREETING. `times` of None means always.
        """
        return self._plan("before", when, actions, times)

    def after(self, when, *actions, times=1):
        """Acts when the server has carried a command out, and the client has none of the reply."""
        return self._plan("after", when, actions, times)

    def empty_fetch(self, uid, times=1, when=r"(UID )?FETCH .*(BODY|RFC822(?!\.SIZE))"):
        """Leaves a message out of replies that should hold some of its text. It is still listed."""
        return self._plan(("empty", uid), when, (), times)

    @property
    def count(self):
        return len(self.commands)

    @property
    def longest(self):
        return max((command.length for command in self.commands), default=0)

    def sent(self, pattern):
        return [each for each in self.commands if re.match(pattern, each.text, re.I | re.S)]

    def saw(self, secret):
        return any(command.carries(secret) for command in self.commands)

    # The rest is for Session.

    def record(self, session, parts):
        tag, _, text = b"".join(parts).decode(errors="surrogateescape").rstrip().partition(" ")
        with self._lock:
            self.commands.append(Command(
                self.count + 1, session.number, session.tls, time.monotonic(), tag,
                re.match(r"(UID )?\S*", text.upper())[0], text, sum(map(len, parts[::2]))))
            return self.commands[-1]

    def due(self, stage, command):
        with self._lock:
            faults = [fault for fault in self.faults if fault.stage == stage
                      and fault.fired != fault.times and fault.matches(command)]
            for fault in faults:
                fault.fired += 1
        return faults

    def carried_out(self, session):
        pass

    def edit_command(self, session, parts):
        if not self.own_keywords and session.command.name.endswith("STORE"):
            parts[0] = re.sub(rb"(?i)(FLAGS\S* )(.*)\r", lambda match: b"%s(%s)\r" % (
                match[1], system_flags(match[2])), parts[0])
        if self.rewrite_bodies and session.command.name.endswith("FETCH"):
            parts[0] = re.sub(rb"\[\]<\d+\.\d+>", b"[]", parts[0])  # _rewrite takes the part
        return parts

    def edit_response(self, session, parts):
        line = parts[0]
        if re.match(rb"\* \d+ FETCH ", line):
            uid = re.search(rb"\bUID (\d+)", b"".join(parts[::2]))
            if uid and self.due(("empty", int(uid[1])), session.command):
                return []
            return self._rewrite(session, parts) if self.rewrite_bodies else parts
        lacks = session.lacks()
        line = re.sub(rb"^(\* CAPABILITY|\S+ OK \[CAPABILITY) ([^]\r]*)", lambda match: b" ".join(
            [match[1], *(name.encode() for name in [*match[2].decode().split(), *self.add]
                         if name not in lacks)]), line)
        if "UIDPLUS" in lacks:
            line = re.sub(rb"\[(COPY|APPEND)UID .*?\] ", b"", line)
        if self.wrong_copyuid:
            line = re.sub(rb"(\[COPYUID \d+ \S+ )([\d:,]+)", mispair, line)
        if not self.own_keywords:
            line = re.sub(rb"(?<=\[PERMANENTFLAGS \()[^)]*", lambda m: system_flags(m[0]), line)
        return [line, *parts[1:]]

    def _rewrite(self, session, parts):
        for at in range(0, len(parts), 2):
            parts[at] = re.sub(rb"(?<=RFC822\.SIZE )\d+", lambda size: b"%d" % (int(size[0]) + 997),
                               parts[at])
            if whole := re.fullmatch(rb"(?s)(.*(?:BODY\[\]|RFC822)) \{\d+\}\r\n", parts[at]):
                mail, origin = reencode(parts[at + 1]), b""
                if part := re.search(r"\[\]<(\d+)\.(\d+)>", session.command.text):
                    mail, origin = mail[int(part[1]):][:int(part[2])], b"<%d>" % int(part[1])
                parts[at:at + 2] = [b"%s%s {%d}\r\n" % (whole[1], origin, len(mail)), mail]
        return parts

    def _plan(self, *fields):
        self.faults.append(Fault(*fields))
        return self.faults[-1]

    def _accept(self):
        while self._stopped not in (ready := select.select(
                [self._stopped, *self._listeners], [], [])[0]):
            for listener in ready:
                connection, tls = listener.accept()[0], self._listeners[listener] == "tls"
                self.connections += 1
                session = Session(self, connection, self.connections, tls)
                session.thread.start()
                self._sessions.append(session)
