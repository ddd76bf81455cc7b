"""The real programs that the recipes run under. They get private configurations, and no network."""
import functools
import imaplib
import glob
import os
import pwd
import re
import shlex
import shutil
import subprocess

import pytest

from support.home import PROGRAM, SOURCE

CONTRIB = SOURCE / "contrib"
DOVECOT = "/usr/lib/dovecot"
PATH = "/usr/bin:/bin:/usr/sbin"

# Dovecot and others refuse to handle mail as root.
USER = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
AS_USER = {"user": USER.pw_uid, "group": USER.pw_gid, "extra_groups": []} if os.getuid() == 0 \
    else {}

CRASH = "#!/bin/sh\nhead -c 40\nkill -SEGV $$\n"


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this test needs {what}")


def need(*programs):
    for program in programs:
        if not shutil.which(program, path=PATH):
            lacking(program)


def install_program(home, script=None):
    """Puts the program, or a script in its place, in ~/bin. A script of "" leaves it missing."""
    target = home.path / "bin/gitbox-filter"
    target.parent.mkdir(exist_ok=True)
    target.unlink(missing_ok=True)
    if script is None:
        shutil.copy(PROGRAM, target)
    elif script:
        target.write_text(script)
        target.chmod(0o755)
    return target


def hand_over(home):
    if AS_USER:
        subprocess.run(["chown", "-R", f"{USER.pw_uid}:{USER.pw_gid}", home.path], check=True)


def user_env(home):
    return {**home.env, "PATH": f"{home.path}/bin:{PATH}", "USER": USER.pw_name}


def run_as_user(home, *command, input=b"", status=0):
    result = subprocess.run(command, input=input, capture_output=True, env=user_env(home),
                            cwd=home.path, timeout=120, **AS_USER)
    assert status in (None, result.returncode), result.stderr.decode()
    return result


class Procmail:
    LIST_RULE = "\n:0\n* ^List-Id:.*dev\\.kite\n{}\n"

    def __init__(self, home, recipe, below="", mbox=False):
        need("procmail")
        install_program(home)
        self.home = home
        self.rc = home.path / "procmailrc"
        self.rc.write_text((CONTRIB / "procmail" / recipe).read_text() + below)
        self.default = f"{home.maildir}/inbox" if mbox else f"{home.maildir}/"
        home.maildir.mkdir(exist_ok=True)

    def deliver(self, *mails):
        home = self.home
        for mail in mails:
            subprocess.run(["procmail", "-m", f"HOME={home.path}", f"PATH={home.path}/bin:{PATH}",
                            "SHELL=/bin/sh", f"MAILDIR={home.maildir}", f"DEFAULT={self.default}",
                            self.rc], input=mail, check=True, capture_output=True, timeout=60)


@functools.cache
def version_of(program):
    """As "2.4". tests/with-trixie provides newer ones than Debian 12's."""
    said = subprocess.check_output([program, "--version"], env={"PATH": PATH, "HOME": "/"},
                                   text=True)
    return re.search(r"\d+\.\d+", said)[0]


class Dovecot:
    """dovecot-lda, doveadm and imap, without a daemon."""

    def __init__(self, home, recipe=None, below="", storage="maildir", separator=".", layout="",
                 directory="Maildir", settings=""):
        need(f"{DOVECOT}/dovecot-lda", f"{DOVECOT}/imap", "doveadm", "sievec")
        install_program(home)
        self.home = home
        self.conf = home.path / "dovecot.conf"
        version = version_of("dovecot")
        layout = layout or ("maildir++" if storage == "maildir" else "fs")
        shipped = re.sub(r"/usr/lib/dovecot/sieve-\w+", f"{home.path}/bin",
                         (CONTRIB / f"sieve/dovecot-{version}.conf").read_text())
        own = f"""
            mail_location = {storage}:{home.path}/{directory}:LAYOUT={layout}
            plugin {{
              sieve = file:{home.path}/main.sieve
            }}""" if version == "2.3" else f"""
            dovecot_config_version = 2.4.0
            dovecot_storage_version = 2.4.0
            mail_driver = {storage}
            mail_path = {home.path}/{directory}
            mailbox_list_layout = {layout}
            sieve_script personal {{
              path = {home.path}/main.sieve
            }}"""
        self.conf.write_text(f"""{own}
            base_dir = {home.path}/run
            state_dir = {home.path}/run
            log_path = {home.path}/dovecot.log
            ssl = no
            postmaster_address = postmaster@example.invalid
            sendmail_path = /bin/false
            stats_writer_socket_path =
            namespace inbox {{
              inbox = yes
              separator = {separator}
            }}
            protocol lda {{
              mail_plugins = sieve
            }}
            \n{shipped}""")
        if recipe:
            (home.path / "main.sieve").write_text((CONTRIB / "sieve" / recipe).read_text() + below)
            home.configure(f'separator = "{separator}";\n'
                           f'doveadm = ["doveadm", "-c", "{self.conf}"];\n{settings}')
        hand_over(home)

    def deliver(self, *mails):
        for mail in mails:
            run_as_user(self.home, f"{DOVECOT}/dovecot-lda", "-c", self.conf, "-f",
                        "git@example.invalid", input=mail)

    def imap_command(self):
        drop = ["setpriv", f"--reuid={USER.pw_uid}", f"--regid={USER.pw_gid}", "--clear-groups"]
        command = ["env", "-i", f"PATH={PATH}", f"USER={USER.pw_name}", f"HOME={self.home.path}",
                   f"{DOVECOT}/imap", "-k", "-c", str(self.conf)]
        return shlex.join((drop if AS_USER else []) + command) + " 2>/dev/null"

    def imap(self):
        hand_over(self.home)
        return imaplib.IMAP4_stream(self.imap_command())

    def messages(self):
        """What an IMAP session sees: (mailbox, flags, bytes with LF) for each message."""
        found = []
        with self.imap() as imap:
            for mailbox in mailboxes(imap.list()[1]):
                if imap.select(f'"{mailbox}"', readonly=True)[1] == [b"0"]:
                    continue
                for part in imap.fetch("1:*", "(FLAGS BODY.PEEK[])")[1]:
                    if isinstance(part, tuple):
                        flags = set(map(bytes.decode, imaplib.ParseFlags(part[0]))) - {"\\Recent"}
                        found.append((mailbox, flags, part[1].replace(b"\r\n", b"\n")))
        return found

    def places(self, *mails):
        """The mailbox and flags of each of `mails`, which must be all there is, once each."""
        messages = self.messages()
        assert len(messages) == len(mails)
        return [next(m[:2] for m in messages if m[2].endswith(mail)) for mail in mails]

    def add_flags(self, mailbox, flags):
        with self.imap() as imap:
            imap.select(f'"{mailbox}"')
            assert imap.store("1:*", "+FLAGS", f"({flags})")[0] == "OK"


def mailboxes(listing):
    return [re.fullmatch(r'\(.*?\) "." "?(.*?)"?', line.decode())[1]
            for line in listing if line and b"\\Noselect" not in line]


def with_clock(setting):
    """An environment for libfaketime. Its wrapper program fails if a process that was killed has
    left a semaphore under the same process id."""
    found = glob.glob("/usr/lib/*/faketime/libfaketime.so.1")
    if not found:
        lacking("faketime")
    return {"LD_PRELOAD": found[0], "FAKETIME": setting}
