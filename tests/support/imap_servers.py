"""Real IMAP servers, unprivileged and on the loopback address, and a reader's mail client for them.

Folders go by the server's full names, in Unicode: "INBOX.Entwürfe". A server must be stopped before
the `home` fixture ends, which waits for every child process.
"""
import grp
import itertools
import os
import re
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

from support.hosts import AS_USER, DOVECOT, PATH, USER, lacking, need
from support.imap_account import (HOST, LOGIN, Account, Client, certificate, encode, give_away, ok,
                                  quote, scratch_directory)
from support.processes import adopt_orphans, wait_until

GERMAN = {"\\Trash": "Gelöschte Elemente", "\\Junk": "Unerwünscht", "\\Sent": "Gesendet",
          "\\Drafts": "Entwürfe", "\\Archive": "Archiv"}
CACHE = Path("/var/cache" if AS_USER else os.environ.get("XDG_CACHE_HOME") or
             Path.home() / ".cache")
CYRUS = CACHE / "gitbox-filter-tests/cyrus"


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
