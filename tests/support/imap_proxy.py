"""A proxy before a DovecotServer, for what only hosted services and bad days do.

    with DovecotServer() as server, Proxy(server) as proxy:
        home.configure(proxy.settings())
        fault = proxy.after("UID MOVE", cut)

It passes on one command at a time, so "before" and "after" are exact even if the client pipelines.
A command or response is a list: a line, and then a literal and a line for each literal in it.
"""
import base64
import email
import email.encoders
import hashlib
import re
import select
import socket
import ssl
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from support.imap_servers import (HOST, Account, DovecotServer, certificate, contents, ok, quote,
                                  unquote)

GREETING = 0
OVER_QUOTA = "[OVERQUOTA] Quota exceeded (mailbox for user is full)"
THROTTLED = "Request is throttled. Suggested Backoff Time: %d milliseconds"
NEEDS = {"MOVE": "MOVE", "UID MOVE": "MOVE", "UID EXPUNGE": "UIDPLUS", "IDLE": "IDLE",
         "NAMESPACE": "NAMESPACE", "UNSELECT": "UNSELECT", "STARTTLS": "STARTTLS"}


class Answered(Exception):
    """The client has had its reply, so the command goes no further."""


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


def silence(session):
    """Keeps the connection open for as long as the client does."""
    while True:
        session.client.receive()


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


def numbers(uid_set):
    ranges = [sorted(map(int, part.split(b":"))) for part in uid_set.split(b",")]
    return [uid for ends in ranges for uid in range(ends[0], ends[-1] + 1)]


def mispair(match):
    uids = numbers(match[2])
    return match[1] + b",".join(b"%d" % uid for uid in uids[1:] + uids[:1])


def reencode(mail):
    """The same text in other bytes."""
    message = email.message_from_bytes(mail)
    for part in message.walk():
        if not part.is_multipart():
            was_base64 = part.get("Content-Transfer-Encoding", "").lower() == "base64"
            part.set_payload(part.get_payload(decode=True))
            del part["Content-Transfer-Encoding"]
            (email.encoders.encode_quopri if was_base64 else email.encoders.encode_base64)(part)
    if "MIME-Version" not in message:
        message["MIME-Version"] = "1.0"
    return message.as_bytes(policy=message.policy.clone(linesep="\r\n", max_line_length=0))


def system_flags(text):
    return b" ".join(re.findall(rb"\\\w+", text))


@dataclass
class Command:
    number: int
    connection: int
    tls: bool
    time: float
    tag: str
    name: str  # "UID FETCH"
    text: str  # all after the tag, with literals, secrets and any further line such as DONE
    length: int  # in octets, without literals, as servers count

    def carries(self, secret):
        words = re.findall(r"[A-Za-z0-9+/]{8,}", self.text) if self.name == "AUTHENTICATE" else []
        return secret in self.text or any(secret.encode() in base64.b64decode(word + "==")
                                          for word in words if len(word) % 4 != 1)


@dataclass
class Fault:
    stage: object
    when: object
    actions: tuple
    times: object
    fired: int = 0

    def matches(self, command):
        if isinstance(self.when, int):
            return self.when == (command.number if command else GREETING)
        return command and re.match(self.when, command.text, re.I | re.S)


class Wire:
    def __init__(self, connection):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket, self.buffer = connection, bytearray()

    def fileno(self):
        return self.socket.fileno()

    def receive(self):
        # More than a TLS record, so that nothing stays where select cannot see it.
        if not (data := self.socket.recv(65536)):
            raise EOFError
        self.buffer += data

    def take(self, size):
        while len(self.buffer) < size:
            self.receive()
        data = bytes(self.buffer[:size])
        del self.buffer[:size]
        return data

    def line(self):
        while (end := self.buffer.find(b"\n")) < 0:
            self.receive()
        return self.take(end + 1)

    def read(self, invite=None):
        parts = [self.line()]
        while literal := re.search(rb"\{(\d+)(\+?)\}\r\n$", parts[-1][-30:]):
            if invite and not literal[2]:
                invite(b"+ OK\r\n")
            parts += [self.take(int(literal[1])), self.line()]
        return parts


class Session:
    """One connection, in a thread of its own."""

    def __init__(self, proxy, connection, number, implicit_tls):
        self.proxy, self.number, self.client = proxy, number, Wire(connection)
        self.handle = connection.dup()  # for other threads, which must not touch the TLS state
        self.tls = self.frozen = False
        self.command, self.folder, self.held = None, None, []
        self.thread = threading.Thread(target=self.run, args=[implicit_tls], daemon=True)

    def run(self, implicit_tls):
        try:
            with socket.create_connection((HOST, self.proxy.server.ports["starttls"])) as upstream:
                self.server = Wire(upstream)
                if implicit_tls:
                    self.secure()
                self.converse()
        except (EOFError, OSError):  # either end may hang up at any time
            pass
        except Exception as error:
            self.proxy.errors.append(error)
        finally:
            self.end()
            self.client.socket.close()
            self.handle.close()

    def end(self):
        with suppress(OSError):
            self.handle.shutdown(socket.SHUT_RDWR)

    def secure(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        pem = certificate(self.proxy.certificate)
        context.load_cert_chain(pem, pem.with_suffix(".key"))
        context.sni_callback = lambda _, name, __: self.proxy.server_names.append(name)
        self.client.socket = context.wrap_socket(self.client.socket, server_side=True,
                                                 do_handshake_on_connect=False)
        self.client.buffer.clear()
        self.client.socket.do_handshake()
        self.tls = True

    def send(self, data):
        if self.frozen:
            silence(self)
        if pause := self.proxy.drip:
            for byte in data:
                self.client.socket.sendall(bytes([byte]))
                time.sleep(pause)
        else:
            self.client.socket.sendall(data)

    def answer(self, text):
        untagged = [part for response in self.held[:-1] for part in response]
        tag = self.command.tag if self.command else "*"
        self.send(b"".join(untagged) + f"{tag} {text}\r\n".encode(errors="surrogateescape"))
        raise Answered

    def act(self, stage):
        for fault in self.proxy.due(stage, self.command):
            for action in fault.actions:
                action(self)

    def response(self):
        return self.proxy.edit_response(self, self.server.read())

    def await_client(self):
        """Meanwhile passes on what the server says unasked."""
        while not self.client.buffer:
            if self.server.buffer or self.server in select.select(
                    [self.client, self.server], [], [])[0]:
                self.send(b"".join(self.response()))
            else:
                self.client.receive()
        if self.frozen:
            silence(self)

    def converse(self):
        with suppress(Answered):
            greeting = self.response()
            self.act("before")
            self.send(b"".join(greeting))
            self.act("after")
        while True:
            self.await_client()
            parts = self.client.read(invite=self.send)
            self.command, self.held = self.proxy.record(self, parts), []
            with suppress(Answered):
                self.act("before")
                self.carry_out(parts)

    def carry_out(self, parts):
        name = self.command.name
        if NEEDS.get(name) in self.lacks():
            self.answer("BAD Unknown command")
        if name == "STARTTLS":
            self.act("after")
            self.send(f"{self.command.tag} OK Begin TLS\r\n".encode() + self.proxy.after_starttls)
            return self.secure()
        if name in ("SELECT", "EXAMINE"):
            argument = re.match(r'\S+ ("(?:\\.|[^"])*"|\S*)|', self.command.text)[1] or ""
            self.folder = unquote(parts[1].decode(errors="replace") if parts[1:] else argument)
        parts = self.proxy.edit_command(self, parts)
        parts[:-1:2] = [re.sub(rb"\+?\}\r\n$", b"+}\r\n", line) for line in parts[:-1:2]]
        self.server.socket.sendall(b"".join(parts))
        self.relay_reply()

    def relay_reply(self):
        """IDLE has been carried out once the server says that it idles."""
        hold = any(fault.stage == "after" and fault.matches(self.command)
                   for fault in self.proxy.faults)
        idling = False
        while True:
            if not (response := self.response()):
                continue
            self.held.append(response)
            more = response[0].startswith(b"+")
            done = not more and not response[0].startswith(b"* ")
            if done:
                self.proxy.carried_out(self)
            if not idling and (done or more and self.command.name == "IDLE"):
                idling = more
                self.act("after")
            if done or more or not hold:
                self.send(b"".join(part for response in self.held for part in response))
                self.held = []
            if done:
                return
            if more:
                self.await_client()
                line = self.client.line()
                self.command.text += "\r\n" + line.decode(errors="surrogateescape").rstrip()
                self.server.socket.sendall(line)

    def lacks(self):
        return {*self.proxy.drop, *self.proxy.server.without, *["STARTTLS"] * self.tls}


class Proxy(Account):
    """The options can be changed at any time. The reader's client goes straight to the server.

    drop, add       capabilities. The commands and codes of those that are missing go with them
    drip            seconds between the bytes sent
    wrong_copyuid   Yahoo: the right UIDs, but none paired with its own message
    rewrite_bodies  Microsoft 365: BODY[] has another transfer encoding, and RFC822.SIZE is off
    own_keywords    if false, PERMANENTFLAGS has no \\*, and STORE ignores keywords
    after_starttls  plain text that follows the OK to STARTTLS in the same packet
    """

    def __init__(self, server, drop=(), add=(), drip=0, wrong_copyuid=False, rewrite_bodies=False,
                 own_keywords=True, after_starttls=b"", certificate="good"):
        self.server, self.drop, self.add, self.drip = server, drop, add, drip
        self.wrong_copyuid, self.rewrite_bodies = wrong_copyuid, rewrite_bodies
        self.own_keywords, self.after_starttls = own_keywords, after_starttls
        self.certificate = certificate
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


class Gmail(Proxy):
    """Labels, on a Dovecot of its own: after each change, a message's copies are made to agree.

    Equal bytes are one message, as Gmail drops duplicates. Each change reads all the mail, so this
    is for small mailboxes. X-GM-MSGID and X-GM-LABELS can be fetched, and a label searched for.
    """

    ALL, TRASH, JUNK = "[Gmail]/Alle Nachrichten", "[Gmail]/Papierkorb", "[Gmail]/Spam"
    SENT, DRAFTS = "[Gmail]/Gesendet", "[Gmail]/Entwürfe"
    FLAGGED, IMPORTANT = "[Gmail]/Markiert", "[Gmail]/Wichtig"
    ROLES = {"\\All": ALL, "\\Trash": TRASH, "\\Junk": JUNK, "\\Sent": SENT, "\\Drafts": DRAFTS,
             "\\Flagged": FLAGGED, "\\Important": IMPORTANT}
    LABELS = {"INBOX": "\\Inbox", FLAGGED: "\\Starred", DRAFTS: "\\Draft", JUNK: "\\Spam",
              TRASH: "\\Trash", SENT: "\\Sent", IMPORTANT: "\\Important"}

    def __init__(self, drop=(), add=(), **options):
        super().__init__(DovecotServer(separator="/", special=self.ROLES), ("QRESYNC", *drop),
                         ("X-GM-EXT-1", *add), **options)
        self._known, self._mail_at, self._settling = {}, {}, threading.Lock()

    def __enter__(self):
        with ExitStack() as stack:
            stack.enter_context(self.server)
            super().__enter__()
            stack.push(super().__exit__)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    @property
    def deletions(self):
        """The commands that, with some of Gmail's settings, delete mail for ever."""
        return self.sent(r"(UID )?(EXPUNGE|CLOSE|STORE [^-]*\\Deleted)|APPEND [^\r]*\\Deleted")

    def labels(self, mail):
        """The folders that show it, apart from All Mail."""
        return {folder for folder, _, data in self.messages() if data == mail} - {self.ALL}

    @contextmanager
    def client(self):
        with self.server.client() as imap:
            yield imap
        self._settle()

    def fill(self, *arguments, **options):
        self.server.fill(*arguments, **options)
        self._settle()

    def restore(self, snapshot):
        self.server.restore(snapshot)
        self._known = {}
        self._settle()

    def reset_uidvalidity(self, folder="INBOX"):
        self.server.reset_uidvalidity(folder)
        self._settle()

    def carried_out(self, session):
        if re.match(r"(UID )?(APPEND|COPY|MOVE|STORE|EXPUNGE|CLOSE|RENAME|DELETE|FETCH .*BODY\[)",
                    session.command.text, re.I):
            self._settle()

    def edit_command(self, session, parts):
        if session.command.name.endswith("FETCH"):
            parts[0] = re.sub(rb"(?i)X-GM-(MSGID|LABELS)", b"UID", parts[0])
        if search := re.fullmatch(r"(?i)UID SEARCH X-GM-LABELS (.*)", session.command.text):
            with self._settling:
                uids = [str(uid) for (folder, uid), mail in self._mail_at.items() if folder ==
                        session.folder and unquote(search[1]) in self._known[mail][1]]
            criteria = f"UID {','.join(uids)}" if uids else "NOT ALL"
            parts[0] = f"{session.command.tag} UID SEARCH {criteria}\r\n".encode()
        if session.command.name.endswith("MOVE") and session.folder == self.ALL:
            parts[0] = re.sub(rb"(?i) MOVE ", b" COPY ", parts[0], count=1)  # it is no label
        return super().edit_command(session, parts)

    def edit_response(self, session, parts):
        fetched = re.match(rb"(\* \d+ FETCH \().*?\bUID (\d+)", b"".join(parts[::2]), re.S)
        with self._settling:
            mail = fetched and self._mail_at.get((session.folder, int(fetched[2])))
            folders = self._known[mail][1] - {self.ALL, session.folder} if mail else ()
        if mail:
            items = {"X-GM-MSGID": int(hashlib.sha256(mail).hexdigest()[:15], 16),
                     "X-GM-LABELS": "(%s)" % " ".join(
                         quote(self.LABELS.get(folder, folder)) for folder in sorted(folders))}
            asked = "".join(f"{name} {value} " for name, value in items.items()
                            if name in session.command.text.upper())
            parts[0] = fetched[1] + asked.encode() + parts[0][len(fetched[1]):]
        return super().edit_response(session, parts)

    def _settle(self):
        with self._settling, self.server.client() as imap:
            found = self._survey(imap)
            self._known = {mail: self._wanted(mail, copies) for mail, copies in found.items()}
            changed = [self._adjust(imap, mail, copies) for mail, copies in found.items()]
            found = self._survey(imap) if any(changed) else found
            self._mail_at = {(folder, uid): mail for mail, copies in found.items()
                             for folder, uid, _ in copies}

    def _survey(self, imap):
        found = {}
        for folder in self._folders(imap):
            for uid, (flags, mail) in contents(imap, folder).items():
                found.setdefault(mail, []).append((folder, uid, flags - {"\\Deleted"}))
        return found

    def _wanted(self, mail, copies):
        """Its flags and folders. The copy that differs from last time is the one just changed."""
        flags, before = self._known.get(mail, (copies[0][2], set()))
        flags = next((new for folder, _, new in copies if folder in before and new != flags), flags)
        folders, bins = {copy[0] for copy in copies}, {self.TRASH, self.JUNK}
        if binned := (folders - before or folders) & bins:
            return flags, {min(binned)}
        if self.FLAGGED in folders ^ before:
            flags = flags | {"\\Flagged"} if self.FLAGGED in folders else flags - {"\\Flagged"}
        starred = {self.FLAGGED} if "\\Flagged" in flags else set()
        return flags, folders - bins - {self.FLAGGED} | starred | {self.ALL}

    def _adjust(self, imap, mail, copies):
        """Of two copies in a folder the newer stays, since a COPYUID has just named it."""
        flags, folders = self._known[mail]
        newest = {folder: uid for folder, uid, _ in copies}
        for folder in folders - newest.keys():
            ok(imap.append(quote(folder), "(%s)" % " ".join(flags), None, mail))
        for folder, uid, has in copies:
            if folder not in folders or uid != newest[folder]:
                ok(imap.select(quote(folder)))
                ok(imap.uid("STORE", str(uid), "+FLAGS", "(\\Deleted)"))
                ok(imap.uid("EXPUNGE", str(uid)))
            elif has != flags:
                ok(imap.select(quote(folder)))
                ok(imap.uid("STORE", str(uid), "FLAGS", "(%s)" % " ".join(flags)))
        return folders != newest.keys()
