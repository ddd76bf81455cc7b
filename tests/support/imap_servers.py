"""Real IMAP servers, unprivileged and on the loopback address, and a reader's mail client for them.

Folders go by the server's full names, in Unicode: "INBOX.Entwürfe". A server must be stopped before
the `home` fixture ends, which waits for every child process.
"""
import atexit
import base64
import functools
import grp
import imaplib
import itertools
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from support.hosts import AS_USER, DOVECOT, PATH, USER, lacking, need
from support.processes import adopt_orphans, wait_until

HOST = "127.0.0.1"
LOGIN = "alice@example.org"
GERMAN = {"\\Trash": "Gelöschte Elemente", "\\Junk": "Unerwünscht", "\\Sent": "Gesendet",
          "\\Drafts": "Entwürfe", "\\Archive": "Archiv"}
CACHE = Path("/var/cache" if AS_USER else os.environ.get("XDG_CACHE_HOME") or
             Path.home() / ".cache")
CYRUS = CACHE / "gitbox-filter-tests/cyrus"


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
    """The path of "ca", "good", "other-host", "expired" or "bridge". Its key has the suffix .key.

    "bridge" is like Proton's: self-signed, and for 127.0.0.1 but not for localhost.
    """
    def openssl(words):
        subprocess.run(["openssl", *words.split()], cwd=_certificates(), check=True,
                       capture_output=True)

    need("openssl")
    ours = f"DNS:localhost,IP:{HOST}"
    hosts = {"ca": "", "good": ours, "expired": ours, "other-host": "DNS:other.example",
             "bridge": f"IP:{HOST}"}[name]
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


class Server(Account):
    # If the tests die, their end of the pipe closes, and the server's process group is killed.
    TETHER = 'exec 3<&0; { read -r _ <&3; kill -KILL 0; } & exec "$@" 3<&- </dev/null'

    def __init__(self, certificate):
        self.certificate = certificate
        self._process = None

    def __enter__(self):
        self.path = scratch_directory()
        # Bound but not listening: the server can share these ports, and no other test gets them.
        self._held = {"tls": socket.socket(), "starttls": socket.socket()}
        try:
            for held in self._held.values():
                held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                held.bind((HOST, 0))
            self.ports = {name: held.getsockname()[1] for name, held in self._held.items()}
            self.set_password("s3cret-password")
            self.set_token("s3cret-token")
            give_away(self.path)
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        for held in self._held.values():
            held.close()
        shutil.rmtree(self.path)

    def set_password(self, password):
        """Changes both what the server accepts and what the password command prints."""
        self._write("password", password + "\n")

    def set_token(self, token):
        self._write("xoauth2", token + "\n")

    def start(self):
        command, env = self._prepare()
        adopt_orphans()
        with open(self.path / "output", "ab") as output:
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", self.TETHER, "sh", *command], stdin=subprocess.PIPE,
                stdout=output, stderr=output, cwd=self.path, env={"PATH": PATH, **env},
                start_new_session=True, **AS_USER)
        wait_until(lambda: self._process.poll() is not None or self._listens(), 30)
        assert self._process.poll() is None, self.log()

    def stop(self):
        """As in a crash: asking nicely takes a second."""
        if process := self._process:
            self._process = None
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.stdin.close()
            process.wait()
            with suppress(ChildProcessError):
                while True:
                    os.waitpid(-process.pid, 0)

    def restart(self):
        """On the same ports, with the same mail, and with any option that was changed since."""
        self.stop()
        self.start()

    def log(self):
        return "".join(path.read_text(errors="replace")
                       for path in (self.path / "output", self.path / "log") if path.exists())

    def client(self):
        """A logged-in imaplib session. It is in plain text, so as to work with any certificate."""
        imap = Client(HOST, self.ports["starttls"], timeout=120)
        imap.login(quote(self.user), self.password)
        return imap

    def _listens(self):
        with suppress(ConnectionError):
            for port in self.ports.values():
                socket.create_connection((HOST, port)).close()
            return True

    def _write(self, name, text, mode=0o644):
        temporary = self.path / f"{name}.new"
        temporary.write_text(text)
        temporary.chmod(mode)
        return temporary.rename(self.path / name)


class DovecotServer(Server):
    """`without` names capabilities to hide. Dovecot still obeys them, but a Proxy before it won't.

    `special` gives folder names, without the prefix, by role: see GERMAN. `quota` is in bytes.
    `extra` is added to dovecot.conf.
    """

    CAPABILITIES = ("IMAP4rev1 SASL-IR ID ENABLE IDLE UNSELECT CHILDREN NAMESPACE UIDPLUS "
                    "LIST-EXTENDED CONDSTORE QRESYNC ESEARCH LIST-STATUS MOVE LITERAL+ SPECIAL-USE")
    # Dovecot rereads a password file once a second at most; this sees a new secret at once.
    CHECK = """#!/bin/sh
        [ "$AUTH_MECH" = XOAUTH2 ] && file=xoauth2 || file=password
        read -r secret <"${0%/*}/$file"
        [ "$(tr '\\0' '\\n' <&3)" = "$(printf '%s\\n' LOGIN "$secret")" ] && exec "$@"
        """.replace("LOGIN", LOGIN)
    LETTERS = {"\\Draft": "D", "\\Flagged": "F", "\\Answered": "R", "\\Seen": "S", "\\Deleted": "T"}

    def __init__(self, without=(), separator=".", prefix="", special=None, quota=None,
                 certificate="good", extra=""):
        need("dovecot", f"{DOVECOT}/imap")
        super().__init__(certificate)
        self.without, self.separator, self.prefix = without, separator, prefix
        self.special, self.quota, self.extra = special or {}, quota, extra
        self._serial = itertools.count(1)

    def _prepare(self):
        path, pem = self.path, certificate(self.certificate)
        offered = " ".join(name for name in self.CAPABILITIES.split() if name not in self.without)
        special = "".join(f'mailbox "{name}" {{\n special_use = {role}\n auto = subscribe\n}}\n'
                          for role, name in self.special.items())
        quota = (f"mail_plugins = quota\nplugin {{\n quota = count:User\n quota_vsizes = yes\n"
                 f" quota_grace = 0\n quota_rule = *:bytes={self.quota}\n}}")
        return ["dovecot", "-F", "-c", self._write("dovecot.conf", f"""
            protocols = imap
            listen = {HOST}
            base_dir = {path}/run
            state_dir = {path}/run
            log_path = {path}/log
            default_login_user = {USER.pw_name}
            default_internal_user = {USER.pw_name}
            default_internal_group = {grp.getgrgid(USER.pw_gid).gr_name}
            first_valid_uid = 1
            ssl_cert = <{pem}
            ssl_key = <{pem.with_suffix(".key")}
            auth_mechanisms = plain xoauth2
            auth_failure_delay = 0
            mail_location = maildir:~/Maildir{"" if self.separator == "." else ":LAYOUT=fs"}
            mail_fsync = never
            mail_max_userip_connections = 100
            imap_capability = {offered if self.without else ""}
            passdb {{
              driver = checkpassword
              args = {self._write("check-secret", self.CHECK, 0o755)}
            }}
            userdb {{
              driver = static
              args = uid={USER.pw_uid} gid={USER.pw_gid} home={path}/home allow_all_users=yes
            }}
            namespace inbox {{
              inbox = yes
              separator = {self.separator}
              prefix = {self.prefix}
              {special}
            }}
            service anvil {{
              chroot =
              # Or each wrong password slows down the next logins.
              unix_listener anvil-auth-penalty {{
                mode = 0
              }}
            }}
            service imap-login {{
              chroot =
              service_count = 0
              inet_listener imap {{
                port = {self.ports["starttls"]}
              }}
              inet_listener imaps {{
                port = {self.ports["tls"]}
              }}
            }}
            {quota if self.quota else ""}
            {self.extra}\n""")], {}

    def directory(self, folder="INBOX"):
        root, name = self.path / "home/Maildir", encode(folder.removeprefix(self.prefix))
        if folder == "INBOX":
            return root
        return root / (f".{name}" if self.separator == "." else name.replace(self.separator, "/"))

    def fill(self, mails, folder="INBOX", flags=""):
        """Writes Maildir files, in order, and has Dovecot give them UIDs. It takes no keywords."""
        letters = "".join(sorted(self.LETTERS[flag] for flag in flags.split()))
        with self.client() as imap:
            imap.create(quote(folder))
            ok(imap.select(quote(folder)))
        directory = self.directory(folder)
        for mail in mails:
            sizes = "S=%d,W=%d" % (len(mail), len(mail) + mail.count(b"\n") - mail.count(b"\r\n"))
            name = f"{1_700_000_000 + next(self._serial)}.M0.test,{sizes}:2,{letters}"
            (directory / "tmp" / name).write_bytes(mail)
            give_away(directory / "tmp" / name)
            os.rename(directory / "tmp" / name, directory / "cur" / name)
        with self.client() as imap:
            ok(imap.select(quote(folder)))

    def disconnect(self):
        """Ends every session, and waits until none can write any more."""
        master, sessions = self._process.pid, []
        for pid in Path(f"/proc/{master}/task/{master}/children").read_text().split():
            with suppress(OSError):  # it has just ended
                if Path(f"/proc/{pid}/comm").read_text() == "imap\n":
                    os.kill(int(pid), signal.SIGTERM)
                    sessions.append(Path(f"/proc/{pid}"))
        assert wait_until(lambda: not any(map(Path.exists, sessions)), 30)

    def snapshot(self):
        """For `restore`. Both end every session, and keep UIDs and UIDVALIDITY."""
        self.status()  # the first login makes the home
        self.disconnect()
        saved = self.path / f"snapshot-{next(self._serial)}"
        subprocess.run(["cp", "-a", self.path / "home", saved], check=True)
        return saved

    def restore(self, snapshot):
        self.disconnect()
        shutil.rmtree(self.path / "home")
        subprocess.run(["cp", "-a", snapshot, self.path / "home"], check=True)

    def reset_uidvalidity(self, folder="INBOX"):
        """Ends every session. Each old UID then names another message, or none if it was alone."""
        validity = self.status(folder, "UIDVALIDITY")
        with self.client() as imap:
            ok(imap.select(quote(folder)))
            uids = [int(uid) for uid in ok(imap.uid("SEARCH", "ALL"))[0].split()]
        self.disconnect()
        uidlist = self.directory(folder) / "dovecot-uidlist"
        known = dict(re.findall(r"(?m)^(\d+) .*?:(.*)$", uidlist.read_text()))
        names = [known[str(uid)] for uid in uids[1:] + uids[:1]]
        if len(uids) == 1:
            uids = [2 if uids == [1] else 1]
        uidlist.write_text(f"3 V{validity + 1000} N{max(uids, default=0) + 1}\n"
                           + "".join(f"{uid} :{name}\n" for uid, name in zip(uids, names)))
        for index in (*uidlist.parent.glob("dovecot.index*"),
                      *self.directory().glob("dovecot.list.index*")):
            index.unlink()


class CyrusServer(Server):
    """A second implementation. It takes any password, and no token.

    `prefix` is "" or, as in older installations, "INBOX" and the separator.
    """

    user = "alice"

    def __init__(self, separator="/", prefix="", certificate="good"):
        if not CYRUS.exists():
            lacking("Cyrus, which tests/unpack-cyrus fetches")
        super().__init__(certificate)
        self.separator, self.prefix = separator, prefix

    def _prepare(self):
        path, pem, programs = self.path, certificate(self.certificate), CYRUS / "usr/lib/cyrus/bin"
        for name in ("state", "state/db", "state/socket", "spool", "sieve"):
            (path / name).mkdir(exist_ok=True)
            give_away(path / name)
        options = {
            "configdirectory": path / "state", "sievedir": path / "sieve",
            "defaultpartition": "default", "partition-default": path / "spool",
            "servername": "localhost", "allowplaintext": "yes", "autocreate_quota": 0,
            "sasl_pwcheck_method": "alwaystrue", "sasl_mech_list": "PLAIN",
            "tls_server_cert": pem, "tls_server_key": pem.with_suffix(".key"),
            "altnamespace": int(not self.prefix), "unixhierarchysep": int(self.separator == "/")}
        conf = self._write("imapd.conf", "".join("%s: %s\n" % item for item in options.items()))
        imapd = f'proto="tcp4" cmd="{programs}/imapd -C {conf}'
        services = self._write("cyrus.conf", f"""
            START {{
              recover cmd="{programs}/ctl_cyrusdb -C {conf} -r"
            }}
            SERVICES {{
              imap listen="{HOST}:{self.ports["starttls"]}" {imapd}"
              imaps listen="{HOST}:{self.ports["tls"]}" {imapd} -s"
            }}
            DAEMON {{
              idled cmd="{programs}/idled -C {conf}"
            }}\n""")
        libraries = [*CYRUS.glob("usr/lib/*-linux-gnu*"), *CYRUS.glob("lib/*-linux-gnu*")]
        return ([programs / "master", "-C", conf, "-M", services, "-p", path / "master.pid", "-D"],
                {"CYRUS_USER": USER.pw_name, "LD_LIBRARY_PATH": ":".join(map(str, libraries))})
