"""A slow link to a server: each byte takes half a round trip, and many can be under way."""
import queue
import socket
import threading
import time
from contextlib import suppress

from support.imap_account import HOST, Account


class Delay(Account):
    """`turns` counts how often the client has spoken after the server: its round trips."""

    def __init__(self, server, round_trip):
        self.server, self.user, self.round_trip = server, server.user, round_trip
        self.turns, self.is_silent, self._has_answered = 0, False, True

    def __getattr__(self, name):
        return getattr(self.server, name)

    def __enter__(self):
        self._sockets = [socket.create_server((HOST, 0))]
        self.ports = {"tls": self._sockets[0].getsockname()[1]}
        self._start(self._accept)
        return self

    def __exit__(self, *_):
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def _start(self, function, *arguments):
        def run():
            with suppress(OSError):
                function(*arguments)
        threading.Thread(target=run, daemon=True).start()

    def _accept(self):
        while True:
            client = self._sockets[0].accept()[0]
            time.sleep(self.round_trip)  # TCP's own handshake
            server = socket.create_connection((HOST, self.server.ports["tls"]))
            self._sockets += [client, server]
            for source, target in (client, server), (server, client):
                target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                under_way = queue.Queue()
                self._start(self._receive, source, under_way, source is client)
                self._start(self._send, target, under_way, target is client)

    def _receive(self, source, under_way, from_client):
        data = True
        while data:
            data = source.recv(1 << 20)
            if from_client and data and self._has_answered:
                self.turns, self._has_answered = self.turns + 1, False
            under_way.put((time.monotonic() + self.round_trip / 2, data))

    def _send(self, target, under_way, to_client):
        while True:
            due, data = under_way.get()
            time.sleep(max(0, due - time.monotonic()))
            if self.is_silent:
                continue
            if not data:
                return target.shutdown(socket.SHUT_WR)
            self._has_answered |= to_client
            target.sendall(data)
