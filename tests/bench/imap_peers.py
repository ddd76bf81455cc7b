"""What a first sweep over IMAP is compared with.

Each peer empties the INBOX into three folders and returns the seconds that took, from connecting to
logging out. Restore a snapshot between runs. A Proxy in the server's place counts the commands.
"""
import imaplib
import re
import shutil
import ssl
import subprocess
import time
from contextlib import contextmanager
from typing import Iterator

from support.imap_account import HOST, ok
from support.imap_servers import DovecotServer

FOLDERS = ("Robots", "Chosen", "Rest")
# Header, text and folder, to suit Hadoop's list. What none of them fits goes to the last folder.
RULES = (("From", "yetus", "Robots"), ("From", "dependabot", "Robots"),
         ("Subject", "ABFS", "Chosen"), ("Subject", "Upgrade", "Chosen"))
LONGEST_SET = 7900


@contextmanager
def moving_everything(server: DovecotServer, name: str) -> Iterator[None]:
    """A peer that does not do the work would look fast."""
    server.create(*(server.prefix + folder for folder in FOLDERS
                    if server.prefix + folder not in server.folders()))

    def filed() -> int:
        return sum(server.status(server.prefix + folder) for folder in FOLDERS)

    waiting, before = server.status(), filed()
    yield
    if not waiting or server.status() or filed() != before + waiting:
        raise SystemExit(f"{name} did not move all {waiting} messages")


def uid_sets(uids: list[int]) -> Iterator[str]:
    """In ranges, and in pieces that keep a command under 8,000 octets."""
    members = set(uids)
    ranges = zip((uid for uid in uids if uid - 1 not in members),
                 (uid for uid in uids if uid + 1 not in members))
    text = "".join(f"{first}," if first == last else f"{first}:{last}," for first, last in ranges)
    yield from re.findall("(.{1,%d})," % LONGEST_SET, text)


def bare_client(server: DovecotServer) -> float:
    """The floor: one FETCH of all bodies, and next to no thought about where each goes."""
    context = ssl.create_default_context(cafile=server.ca_file)
    with moving_everything(server, "the bare client"):
        start = time.perf_counter()
        with imaplib.IMAP4_SSL(HOST, server.ports["tls"], ssl_context=context) as imap:
            imap.login(server.user, server.password)
            ok(imap.select())
            uids: dict[str, list[int]] = {folder: [] for folder in FOLDERS}
            for part in ok(imap.uid("FETCH", "1:*", "(BODY.PEEK[])")):
                if isinstance(part, tuple):
                    robot = b"yetus" in part[1] or b"[bot]" in part[1]
                    kind = 0 if robot else 1 if b"#discussion_r" in part[1] else 2
                    uids[FOLDERS[kind]].append(int(part[0].partition(b"UID ")[2].split()[0]))
            for folder in FOLDERS:
                for uid_set in uid_sets(uids[folder]):
                    ok(imap.uid("MOVE", uid_set, server.prefix + folder))
        return time.perf_counter() - start


def imapfilter(server: DovecotServer, rules: list[str]) -> float:
    if not shutil.which("imapfilter"):
        raise SystemExit("the benchmark needs imapfilter")
    script = server.path / "imapfilter.lua"
    script.write_text("\n".join([
        f'account = IMAP {{ server = "localhost", port = {server.ports["tls"]}, ssl = "auto",',
        f'    username = "{server.user}", password = "{server.password}" }}',
        *(f'account.INBOX:{rule}:move_messages(account["{folder}"])' for rule, folder in
          zip([*rules, "select_all()"], [*(rule[2] for rule in RULES), FOLDERS[-1]])), ""]))
    script.chmod(0o600)
    with moving_everything(server, "imapfilter"):
        start = time.perf_counter()
        subprocess.run(["imapfilter", "-c", script, "-t", server.ca_file], check=True,
                       stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                       env={"HOME": str(server.path), "PATH": "/usr/bin:/bin"})
        return time.perf_counter() - start


def imapfilter_searching(server: DovecotServer) -> float:
    """The server does the matching, and no mail is downloaded."""
    return imapfilter(server, [f'contain_field("{name}", "{text}")' for name, text, _ in RULES])


def imapfilter_matching(server: DovecotServer) -> float:
    """With regular expressions, for which it fetches each header of each message by itself."""
    return imapfilter(server, [f'match_field("{name}", [=[{re.escape(text)}]=])'
                               for name, text, _ in RULES])
