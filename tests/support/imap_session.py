"""One connection through the proxy of imap_proxy.py."""
import base64
import email
import email.encoders
import re
import select
import socket
import ssl
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from support.imap_account import HOST, certificate, unquote

GREETING = 0
NEEDS = {"MOVE": "MOVE", "UID MOVE": "MOVE", "UID EXPUNGE": "UIDPLUS", "IDLE": "IDLE",
         "NAMESPACE": "NAMESPACE", "UNSELECT": "UNSELECT", "STARTTLS": "STARTTLS"}


class Answered(Exception):
    """The client has had its reply, so the command goes no further."""


def silence(session):
    """Keeps the connection open for as long as the client does."""
    while True:
        session.client.receive()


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
        parts = self.proxy.edit_response(self, self.server.read())
        if self.proxy.rewrite and self.command and parts and parts[0].startswith(b"* "):
            data = self.proxy.rewrite(self.command.text, b"".join(parts))
            return [data] if data else []
        return parts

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
            done = not more and not response[0].startswith((b"* ", b"["))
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
