"""The recipe for Dovecot's virtual users, over LMTP, and `watch` on the site's file."""
import grp
import mailbox
import re
import smtplib
import subprocess

import pytest

from support.home import SANITIZED
from support.hosts import (AS_USER, CONTRIB, DOVECOT, PATH, USER, hand_over, install_program, need,
                           run_as_user, version_of)
from support.imap_servers import DovecotServer, Server
from support.mails import comment, ordinary
from support.processes import wait_until
from support.site import SITE, Site
from support.watching import Watch

FIRST, EDIT = comment("one"), comment("two", 1)
COLLAPSED = {"GitBox.Folded": ["one"], "GitBox.kite": ["two"]}
ANN, BO, CY = "ann@example.org", "bo@example.org", "cy@example.org"

OWN_SETTINGS = {"2.3": """
    mail_location = maildir:{path}/mail/%d/%n
    passdb {{
      driver = passwd-file
      args = {path}/users
    }}
    userdb {{
      driver = passwd-file
      args = {path}/users
    }}
    plugin {{
      sieve = file:~/own.sieve
    }}""", "2.4": """
    dovecot_config_version = 2.4.0
    dovecot_storage_version = 2.4.0
    mail_driver = maildir
    mail_path = {path}/mail/%{{user | domain}}/%{{user | username}}
    passdb passwd-file {{
      passwd_file_path = {path}/users
    }}
    userdb passwd-file {{
      passwd_file_path = {path}/users
    }}
    sieve_script personal {{
      path = ~/own.sieve
    }}"""}


class VirtualUsers:
    """Dovecot's daemon, on sockets in `home`. `homes` names a directory there for each user."""

    def __init__(self, home, homes):
        need("dovecot", f"{DOVECOT}/lmtp", "sievec")
        self.home, self.path, self.site = home, home.path, Site(home.path)
        self.conf, script = home.path / "dovecot.conf", home.path / "site.sieve"
        install_program(home)
        self.site.configure('folder = "GitBox/{repo}";'
                            f'doveadm = ["doveadm", "-c", "{self.conf}"];')
        (self.path / "users").write_text("".join(
            f"{user}::{USER.pw_uid}:{USER.pw_gid}::{self.path / name}::\n"
            for user, name in homes.items()))
        for name in homes.values():
            (self.path / name).mkdir(exist_ok=True)
        script.write_text((CONTRIB / "sieve/site.sieve").read_text())
        self._write_settings(script)
        hand_over(home)
        run_as_user(home, "sievec", "-c", self.conf, script)

    def _write_settings(self, script):
        version = version_of("dovecot")
        shipped = (CONTRIB / f"sieve/site-{version}.conf").read_text()
        shipped = re.sub(r"/usr/lib/dovecot/sieve-\w+", f"{self.path}/bin", shipped)
        self.conf.write_text(OWN_SETTINGS[version].format(path=self.path) + f"""
            protocols = lmtp
            base_dir = {self.path}/run
            state_dir = {self.path}/run
            log_path = {self.path}/log
            default_login_user = {USER.pw_name}
            default_internal_user = {USER.pw_name}
            default_internal_group = {grp.getgrgid(USER.pw_gid).gr_name}
            first_valid_uid = 1
            ssl = no
            {"default_vsz_limit = 100000G" if SANITIZED else ""}
            postmaster_address = postmaster@example.invalid
            sendmail_path = /bin/false
            service anvil {{
              chroot =
            }}
            protocol lmtp {{
              mail_plugins = sieve
            }}\n""" + shipped.replace("/etc/dovecot/gitbox-filter.sieve", str(script)))

    def __enter__(self):
        drop = ["setpriv", f"--reuid={USER.pw_uid}", f"--regid={USER.pw_gid}", "--clear-groups"]
        self._process = subprocess.Popen(
            [*self.site.under, *(drop if AS_USER else []), "/bin/sh", "-c", Server.TETHER, "sh",
             "dovecot", "-F", "-c", self.conf],
            stdin=subprocess.PIPE, cwd=self.path, env={"PATH": PATH}, start_new_session=True)
        assert wait_until((self.path / "run/lmtp").exists, 30)
        return self

    def __exit__(self, *_):
        Server.stop(self)

    def deliver(self, users, *mails):
        """In one transaction for all, as a list's mail comes."""
        with smtplib.LMTP(str(self.path / "run/lmtp"), local_hostname="test") as lmtp:
            for mail in mails:
                assert not lmtp.sendmail("git@example.invalid", users, mail.replace(b"\n", b"\r\n"))
                for _ in users[1:]:
                    assert lmtp.getreply()[0] == 250

    def doveadm(self, *arguments):
        run_as_user(self.home, "doveadm", "-c", self.conf, *arguments)

    def folders(self, user):
        inbox = mailbox.Maildir(self.path / "mail/example.org" / user.split("@")[0], create=False)
        boxes = {"INBOX": inbox, **{name: inbox.get_folder(name) for name in inbox.list_folders()}}
        names = {"one": FIRST, "two": EDIT}
        return {folder: sorted(next((name for name, mail in names.items()
                                     if box.get_bytes(key).endswith(mail)), "other")
                               for key in box.keys())
                for folder, box in boxes.items() if len(box)}

    def log(self):
        return (self.path / "log").read_text()


def test_each_user_has_a_ledger_and_one_opts_out(home):
    with VirtualUsers(home, {ANN: "ann", BO: "bo", CY: "cy"}) as server:
        server.doveadm("mailbox", "create", "-u", CY, "NoGitBox")
        server.deliver([ANN, BO, CY], FIRST, EDIT)
        assert [server.folders(user) for user in (ANN, BO, CY)] == [
            COLLAPSED, COLLAPSED, {"INBOX": ["one", "two"]}]
        ledgers = home.path.rglob("ledger.db")
        assert sorted(path.relative_to(home.path).parts[0] for path in ledgers) == ["ann", "bo"]
        assert not any(b"X-GitBox" in path.read_bytes()
                       for path in home.path.glob("mail/example.org/cy/new/*"))
        server.doveadm("mailbox", "delete", "-u", CY, "NoGitBox")
        server.deliver([CY], EDIT)
        assert server.folders(CY)["GitBox.kite"] == ["two"]
        assert "Error" not in server.log()


def test_a_users_own_script_and_configuration(home):
    with VirtualUsers(home, {ANN: "ann", BO: "bo"}) as server:
        (home.path / "ann/own.sieve").write_text(
            'require ["fileinto", "mailbox"]; fileinto :create "Own";')
        config = home.path / "bo/.config/gitbox-filter/config"
        config.parent.mkdir(parents=True)
        config.write_text('folder = "Mine";')
        server.deliver([ANN, BO], FIRST, ordinary())
        assert server.folders(ANN) == {"GitBox.kite": ["one"], "Own": ["other"]}
        assert server.folders(BO) == {"Mine": ["one"], "INBOX": ["other"]}


def test_a_users_own_script_cannot_run_the_program(home):
    with VirtualUsers(home, {ANN: "ann"}) as server:
        (home.path / "ann/own.sieve").write_text(
            'require "vnd.dovecot.filter"; filter "gitbox-filter" ["--version"];')
        server.deliver([ANN], ordinary())
        assert server.folders(ANN) == {"INBOX": ["other"]}
        assert "restricted to global scripts" in (home.path / "ann/own.sieve.log").read_text()


def test_users_with_one_home_do_not_fold_each_others_mail(home):
    with VirtualUsers(home, {ANN: "all", BO: "all"}) as server:
        server.deliver([ANN], FIRST, EDIT)
        server.deliver([BO], FIRST)
        assert [server.folders(ANN), server.folders(BO)] == [COLLAPSED, {"INBOX": ["one"]}]
        assert wait_until(lambda: f"this ledger is for {ANN}" in server.log(), 30)


def test_a_broken_site_file_holds_no_mail_up(home):
    with VirtualUsers(home, {ANN: "ann"}) as server:
        server.site.configure("folder = ")
        server.deliver([ANN], FIRST, EDIT)
        assert server.folders(ANN) == {"INBOX": ["one", "two"]}
        assert wait_until(lambda: f"{SITE}:1:" in server.log(), 30)


def test_the_sites_script_is_the_usual_one_with_a_way_out():
    def code(name):
        text = (CONTRIB / "sieve" / name).read_text()
        return re.sub(r"(?m)^(#|if mailboxexists).*", "", text).split()
    assert code("site.sieve") == code("filter.sieve")


def test_watch_follows_the_sites_file_and_then_the_users(home, new_home):
    if version_of("dovecot") != "2.3":
        pytest.skip("the IMAP server's settings are for Dovecot 2.3")
    site = Site(new_home().path)
    site.admit(home)
    with DovecotServer() as server:
        site.configure(server.settings() + 'folder = "First";')
        home.sweep("--refile")
        with Watch(home) as watch:
            watch.says("Watching")
            site.configure(server.settings() + 'folder = "Second";')
            home.run("mute", "kite#8")
            server.append(FIRST)
            watch.says("Refile to Second")
            server.append(comment("x", number=8))
            watch.says("Fold to")
            home.configure(server.settings() + 'folder = "Own";')
            server.append(comment("x", number=9))
            watch.says("Refile to Own")
