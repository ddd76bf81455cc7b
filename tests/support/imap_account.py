"""An account on a test server, its certificates, and a reader's mail client for it."""
import atexit
import base64
import functools
import imaplib
import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support.hosts import AS_USER, USER, need

HOST = "127.0.0.1"
LOGIN = "alice@example.org"


def scratch_directory():
    """Not under pytest's tmp_path, which an unprivileged user cannot reach."""
    path = Path(tempfile.mkdtemp(prefix="gitbox-imap-"))
    path.chmod(0o755)
    return path


def give_away(*paths):
    for path in paths if AS_USER else ():
        os.chown(path, USER.pw_uid, USER.pw_gid)


@functools.cache
def _certificates():
    path = scratch_directory()
    atexit.register(shutil.rmtree, path)
    (path / "index").touch()
    (path / "ca.conf").write_text(
        "[ca]\ndefault_ca = ours\n[ours]\ndatabase = index\nnew_certs_dir = .\nrand_serial = yes\n"
        "default_md = sha256\ncopy_extensions = copy\npolicy = any\n[any]\ncommonName = supplied\n")
    return path


@functools.cache
def certificate(name):
    """The path of "ca", "good", "other-host", "expired", "client" or "bridge".

    Its key has the suffix .key. "client" names the right host, but is not meant for a server.
    "bridge" is like Proton's: self-signed, and for 127.0.0.1 but not for localhost.
    """
    def openssl(words):
        subprocess.run(["openssl", *words.split()], cwd=_certificates(), check=True,
                       capture_output=True)

    need("openssl")
    ours = f"DNS:localhost,IP:{HOST}"
    hosts = {"ca": "", "good": ours, "expired": ours, "other-host": "DNS:other.example",
             "client": f"{ours} -addext extendedKeyUsage=clientAuth", "bridge": f"IP:{HOST}"}[name]
    request = (f"req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key "
               f"-subj /CN={HOST if name == 'bridge' else name} "
               + (hosts and f"-addext subjectAltName={hosts}"))
    if name in ("ca", "bridge"):
        openssl(f"{request} -x509 -days 30 -out {name}.pem")
    else:
        period = ("-startdate 20200101000000Z -enddate 20200201000000Z" if name == "expired" else
                  "-days 30")
        openssl(f"{request} -addext basicConstraints=CA:FALSE -out {name}.csr")
        openssl(f"ca -batch -notext -config ca.conf -cert {certificate('ca').name} -keyfile ca.key "
                f"{period} -in {name}.csr -out {name}.pem")
    path = _certificates() / f"{name}.pem"
    path.chmod(0o644)
    give_away(path.with_suffix(".key"))
    return path


def encode(folder):
    """To modified UTF-7."""
    def shifted(match):
        return "&%s-" % base64.b64encode(match[0].encode("utf-16-be"), b"+,").decode().rstrip("=")
    return re.sub("[^ -~]+", shifted, folder.replace("&", "&-"))


def decode(name):
    return re.sub("&(.*?)-", lambda match: base64.b64decode(match[1] + "==", b"+,")
                  .decode("utf-16-be") or "&", name)


def quote(folder):
    return '"%s"' % re.sub(r'["\\]', r"\\\g<0>", encode(folder))


def unquote(word):
    return decode(re.sub(r"\\(.)", r"\1", word[1:-1]) if word.startswith('"') else word)


def ok(reply):
    """imaplib raises nothing for a NO."""
    assert reply[0] == "OK", reply
    return reply[1]


def listing(imap, command="list"):
    """The attributes of each folder."""
    found = {}
    for item in filter(None, ok(getattr(imap, command)())):
        line, literal = item if isinstance(item, tuple) else (item, None)
        attributes, name = re.fullmatch(r"\((.*?)\) \S+ (.*)", line.decode()).groups()
        found[decode(literal.decode()) if literal else unquote(name)] = set(attributes.split())
    return found


def contents(imap, folder, readonly=True):
    """Selects the folder, and returns (flags, bytes with LF) by UID."""
    if ok(imap.select(quote(folder), readonly)) == [b"0"]:
        return {}
    found = {}
    for part in ok(imap.uid("FETCH", "1:*", "(FLAGS BODY.PEEK[])")):
        if isinstance(part, tuple):
            flags = set(map(bytes.decode, imaplib.ParseFlags(part[0]))) - {"\\Recent"}
            found[int(re.search(rb"UID (\d+)", part[0])[1])] = (
                flags, part[1].replace(b"\r\n", b"\n"))
    return found


class Client(imaplib.IMAP4):
    def open(self, *arguments, **options):
        """imaplib sends a literal and its line end apart, which Nagle's rule delays by 40 ms."""
        super().open(*arguments, **options)
        self.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


class Account:
    """What tests do with any server. It needs `path`, `ports`, `certificate` and `client`."""

    user = LOGIN

    @property
    def ca_file(self):
        return certificate("bridge" if self.certificate == "bridge" else "ca")

    @property
    def password(self):
        return (self.path / "password").read_text().strip()

    @property
    def token(self):
        return (self.path / "xoauth2").read_text().strip()

    def settings(self, security="tls", auth="password", **others):
        """The configuration's `imap` group. `others` add or replace settings; None omits one."""
        values = {"host": HOST, "port": self.ports[security], "security": security,
                  "user": self.user, "auth": auth, "ca_file": self.ca_file,
                  "password_command": f"/bin/cat {self.path / auth}", **others}
        return "imap = {\n%s};\n" % "".join(
            f"  {name} = {json.dumps(value, ensure_ascii=False, default=str)};\n"
            for name, value in values.items() if value is not None)

    def folders(self):
        """Those that can hold mail."""
        with self.client() as imap:
            return self._folders(imap)

    def subscribed(self):
        with self.client() as imap:
            return self._folders(imap, "lsub")

    def create(self, *folders):
        with self.client() as imap:
            for folder in folders:
                ok(imap.create(quote(folder)))

    def append(self, mail, folder="INBOX", flags=""):
        """Creates the folder if need be, as `move` and `copy` do. `flags` is like "\\Seen work"."""
        with self.client() as imap:
            imap.create(quote(folder))
            ok(imap.append(quote(folder), f"({flags})", None, mail))

    def fill(self, mails, folder="INBOX", flags=""):
        with self.client() as imap:
            imap.create(quote(folder))
            for mail in mails:
                ok(imap.append(quote(folder), f"({flags})", None, mail))

    def messages(self):
        """(folder, flags, bytes with LF) for each message."""
        with self.client() as imap:
            return [(folder, *message) for folder in self._folders(imap)
                    for message in contents(imap, folder).values()]

    def places(self, *mails):
        """The folder and flags of each of `mails`, which must be all there is, once each."""
        messages = self.messages()
        assert sorted(message[2] for message in messages) == sorted(mails)
        return [next(message[:2] for message in messages if message[2] == mail) for mail in mails]

    def status(self, folder="INBOX", item="MESSAGES"):
        with self.client() as imap:
            return int(re.search(rb"(\d+)\)$", ok(imap.status(quote(folder), f"({item})"))[-1])[1])

    def move(self, mail, to, folder=None):
        """Like the next three, it takes the first copy that it finds, in `folder` if given."""
        with self._at(mail, folder) as (imap, uid):
            imap.create(quote(to))
            ok(imap.uid("MOVE", uid, quote(to)))

    def copy(self, mail, to, folder=None):
        with self._at(mail, folder) as (imap, uid):
            imap.create(quote(to))
            ok(imap.uid("COPY", uid, quote(to)))

    def flag(self, mail, flags, folder=None, remove=False):
        with self._at(mail, folder) as (imap, uid):
            ok(imap.uid("STORE", uid, "-FLAGS" if remove else "+FLAGS", f"({flags})"))

    def delete(self, mail, folder=None):
        """For good. A client that only marks it is `flag(mail, "\\Deleted")`."""
        with self._at(mail, folder) as (imap, uid):
            ok(imap.uid("STORE", uid, "+FLAGS", "(\\Deleted)"))
            ok(imap.uid("EXPUNGE", uid))

    def _folders(self, imap, command="list"):
        return sorted(folder for folder, attributes in listing(imap, command).items()
                      if not attributes & {"\\Noselect", "\\NonExistent"})

    @contextmanager
    def _at(self, mail, folder):
        with self.client() as imap:
            uid = next((uid for name in ([folder] if folder else self._folders(imap))
                        for uid, message in contents(imap, name, readonly=False).items()
                        if message[1] == mail), None)
            assert uid, "no such mail on the server"
            yield imap, str(uid)
