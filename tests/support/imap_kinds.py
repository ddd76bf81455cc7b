"""The kinds of account that a sweep must work on, and what it may never do to any of them."""
from collections import Counter
from contextlib import ExitStack, contextmanager

from support.gmail import Gmail
from support.home import Home
from support.imap_proxy import Proxy
from support.imap_servers import GERMAN, CyrusServer, DovecotServer

SEEN, FLAGGED, ANSWERED, DELETED = "\\Seen", "\\Flagged", "\\Answered", "\\Deleted"

# The server, and the options of a Proxy before it, if there is one.
KINDS = {
    "dovecot": (lambda: DovecotServer(separator="/"), {}),
    "no-move": (lambda: DovecotServer(["MOVE"], "/"), {}),
    "no-uidplus": (lambda: DovecotServer(["UIDPLUS", "NAMESPACE", "SASL-IR"], "/"), {}),
    "neither": (lambda: DovecotServer(["MOVE", "UIDPLUS"], "/"), {}),
    "prefix": (lambda: DovecotServer(prefix="INBOX.", special=GERMAN), {}),
    "yahoo": (lambda: DovecotServer(separator="/"),
              {"wrong_copyuid": True, "add": ["MESSAGELIMIT=3"]}),
    "microsoft": (lambda: DovecotServer(separator="/"),
                  {"rewrite_bodies": True, "own_keywords": False}),
    "gmail": (Gmail, None),
    "cyrus": (CyrusServer, None),
    "old-cyrus": (lambda: CyrusServer(".", "INBOX."), None),
}
FORBIDDEN = (r"EXPUNGE|CLOSE|DELETE|RENAME (?!\S*GitBox-claim-)|(MOVE|COPY|STORE|FETCH) "
             r"|UID FETCH .*(BODY\[|BINARY\[|RFC822(?!\.SIZE))")


@contextmanager
def hosting(home, kind="dovecot", *rules, settings="", digests=0):
    """Starts a server and configures `home` for it. Afterwards, checks the program's conduct."""
    make, options = KINDS[kind]
    with ExitStack() as stack:
        account = stack.enter_context(make())
        if options is not None:
            account = stack.enter_context(Proxy(account, **options))
        home.rules(*rules, settings=account.settings() + settings)
        yield account
        if isinstance(account, Proxy):
            check_conduct(account, digests)


def second(home, name="laptop"):
    """Another computer, which has only the configuration."""
    other = Home(home.path / name)
    other.configure(home.config.read_text())
    return other


def check_conduct(proxy, digests=0):
    assert len(proxy.sent("APPEND")) == digests
    assert not proxy.sent(FORBIDDEN) and proxy.longest <= 8000
    assert all(command.tls or command.name == "STARTTLS" for command in proxy.commands)
    assert not isinstance(proxy, Gmail) or not proxy.deletions


def spelt(account, folder):
    """A folder of the configuration, as the server names it."""
    return folder if folder == "INBOX" else account.prefix + folder.replace("/", account.separator)


def state(account):
    """How many there are of each (mail, folder, flags), leaving out Gmail's mere views."""
    return Counter((mail, folder, frozenset(flags)) for folder, flags, mail in account.messages()
                   if folder not in (Gmail.ALL, Gmail.FLAGGED))


def where(account, *mails):
    """(folder, *flags) for each of `mails`, which must be there once each."""
    found = list(state(account).elements())
    places = [[(folder, *sorted(flags)) for data, folder, flags in found if data == mail]
              for mail in mails]
    assert all(len(each) == 1 for each in places), places
    return [each[0] for each in places]


@contextmanager
def with_preset(home):
    """A proxy to Dovecot, and the configuration that `init` writes for it."""
    special = {"\\Trash": "Trash", "\\Junk": "Junk"}
    with DovecotServer(separator="/", special=special) as real, Proxy(real) as proxy:
        home.run("init", "--me", "me", "--imap", proxy.user, "--host", "127.0.0.1",
                 "--port", str(proxy.ports["tls"]), "--ca-file", str(proxy.ca_file),
                 "--password-command", f"/bin/cat {proxy.path}/password")
        yield proxy
