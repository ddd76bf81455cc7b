"""A private Postfix that listens on no port and can send nothing."""
import os
import subprocess

import pytest

from support.home import FOLDED
from support.hosts import CONTRIB, USER, hand_over, install_program, lacking, need
from support.mails import comment, ordinary
from support.processes import wait_until

SERVICES = """
pickup unix n - n 1 1 pickup
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
flush unix n - n - 0 flush
proxymap unix - - n - - proxymap
error unix - - n - - error
retry unix - - n - - error
local unix - n n - - local
postlog unix-dgram n - n - 1 postlogd
"""


class Postfix:
    def __init__(self, home, site, recipe):
        self.etc, self.log = site / "etc", site / "log"
        for directory in (self.etc, site / "queue"):
            directory.mkdir()
        text = (CONTRIB / "postfix" / recipe).read_text().replace("/usr/bin", f"{home.path}/bin")
        (home.path / "forward").write_text(text if recipe == "forward" else "")
        # The account's own home directory is not ours to write in.
        shell = site / "shell"
        shell.write_text(f'#!/bin/sh\nHOME={home.path} exec /bin/sh "$@"\n')
        shell.chmod(0o755)
        (self.etc / "master.cf").write_text(SERVICES)
        (self.etc / "main.cf").write_text("\n".join([
            "compatibility_level = 3.6", f"queue_directory = {site}/queue",
            f"data_directory = {site}/data", f"maillog_file = {self.log}",
            f"maillog_file_prefixes = {site}", "myhostname = mail.example.invalid",
            "mydestination = $myhostname", "inet_interfaces = loopback-only",
            "inet_protocols = ipv4", "default_transport = error", "alias_maps =",
            "alias_database =", "biff = no", f"mail_spool_directory = {site}/",
            f"forward_path = {home.path}/forward", f"local_command_shell = {shell} -c",
            text if recipe == "main.cf" else ""]))
        hand_over(home)
        subprocess.run(["/usr/sbin/postfix", "-c", self.etc, "check"], check=True)
        daemons = subprocess.check_output(
            ["/usr/sbin/postconf", "-c", self.etc, "-h", "daemon_directory"], text=True).strip()
        self.master = subprocess.Popen([f"{daemons}/master", "-c", self.etc])

    def statuses(self):
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return [line.split("status=")[1].split()[0] for line in lines if "status=" in line]

    def send(self, mail):
        before = len(self.statuses())
        subprocess.run(["/usr/sbin/sendmail", "-C", self.etc, "-i", "-f", "", USER.pw_name],
                       input=mail, check=True)
        assert wait_until(lambda: len(self.statuses()) != before, 60), self.log.read_text()
        return self.statuses()[-1]


@pytest.fixture(params=["main.cf", "forward"])
def postfix(request, home, new_home):
    need("postfix")
    if os.getuid() != 0:
        lacking("root, to start Postfix")
    server = Postfix(home, new_home().path, request.param)
    yield server
    server.master.terminate()
    server.master.wait()


def test_delivery(home, postfix):
    install_program(home)
    mails = comment("one"), comment("two", 1), ordinary()
    assert [postfix.send(mail) for mail in mails] == ["sent"] * 3
    assert sorted((s.dir, s.headers.get("Verdict")) for s in home.stored()) == [
        ("", None), (FOLDED, "new"), (".GitBox.kite", "revised")]


def test_a_missing_program_defers(postfix):
    assert postfix.send(comment("one")) == "deferred"
