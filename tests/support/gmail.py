"""A stand-in for Gmail."""
import hashlib
import re
import threading
from contextlib import ExitStack, contextmanager

from support.imap_account import contents, ok, quote, unquote
from support.imap_proxy import Proxy
from support.imap_servers import DovecotServer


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
