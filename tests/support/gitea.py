"""A real Gitea on the loopback address, whose mail goes into a directory."""
import base64
import email
import json
import os
import shutil
import socket
import subprocess
import urllib.request
from contextlib import contextmanager

from support.hosts import AS_USER, USER
from support.processes import wait_until

PROGRAM = os.environ.get("GITBOX_GITEA") or shutil.which("gitea")
PASSWORD = "not-a-secret-1"
SETTINGS = """
RUN_USER = {user}
WORK_PATH = {root}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
LOCAL_ROOT_URL = http://127.0.0.1:{port}/
DOMAIN = forge.example
ROOT_URL = https://forge.example/
OFFLINE_MODE = true
DISABLE_SSH = true
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[database]
DB_TYPE = sqlite3
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[admin]
DEFAULT_EMAIL_NOTIFICATIONS = andyourown
[service]
ENABLE_NOTIFY_MAIL = true
[mailer]
ENABLED = true
FROM = gitea@forge.example
PROTOCOL = sendmail
SENDMAIL_PATH = {root}/sink
[log]
LEVEL = Error
"""


class Gitea:
    def __init__(self, root, port):
        self.root, self.port = root, port

    def ask(self, user, method, path, **fields):
        login = base64.b64encode(f"{user}:{PASSWORD}".encode()).decode()
        request = urllib.request.Request(
            f"http://127.0.0.1:{self.port}/api/v1/{path}", json.dumps(fields).encode(),
            {"Authorization": f"Basic {login}", "Content-Type": "application/json"}, method=method)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request, timeout=60) as answer:
            return json.loads(answer.read() or "null")

    def is_up(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def take_mail(self, count):
        """Waits for that many, and returns each with its recipient."""
        def sent():
            return sorted(self.root.glob("sent.*"))
        assert wait_until(lambda: len(sent()) >= count, 20), f"only {len(sent())} mails came"
        mails = []
        for path in sent():
            mails.append(path.read_bytes())
            path.unlink()
        return [(email.message_from_bytes(mail)["X-Gitea-Recipient"], mail) for mail in mails]


@contextmanager
def running_gitea(root, users):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        server = Gitea(root, free.getsockname()[1])
    (root / "app.ini").write_text(SETTINGS.format(user=USER.pw_name, root=root, port=server.port))
    (root / "sink").write_text(
        f"#!/bin/sh\ncd {root} && cat >part.$$ && mv part.$$ sent.$(date +%s%N)\n")
    (root / "sink").chmod(0o755)
    for path in (root, root / "app.ini"):
        os.chown(path, USER.pw_uid, USER.pw_gid)
    command = [PROGRAM, "--config", root / "app.ini"]
    how = dict(cwd=root, stdout=subprocess.DEVNULL, **AS_USER, env={
        "HOME": str(root), "USER": USER.pw_name,
        "PATH": f"{os.path.dirname(PROGRAM)}:/usr/bin:/bin"})
    subprocess.run([*command, "migrate"], check=True, **how)
    for user in users:
        subprocess.run([*command, "admin", "user", "create", "--username", user, "--password",
                        PASSWORD, "--email", f"{user}@users.example",
                        "--must-change-password=false"], check=True, **how)
    with subprocess.Popen([*command, "web"], **how) as process:
        try:
            assert wait_until(server.is_up, 60)
            yield server
        finally:
            process.terminate()
