"""The IMAP store by itself, through tests/store-driver.c."""
import subprocess

from support.home import BUILD


class Driver:
    """One computer. Calling it with a command gives the answer."""

    def __init__(self, account, name="one", timeout=0, env=None, password_command=None):
        self.process = subprocess.Popen(
            [BUILD / "store-driver", str(account.ports["tls"]), account.user,
             password_command or f"/bin/cat {account.path}/password", account.ca_file, name,
             str(timeout)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
            env={"ASAN_OPTIONS": "verify_asan_link_order=0", **(env or {})})

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            self.process.kill()
        self.process.communicate(timeout=60)
        assert failure or self.process.returncode == 0

    def __call__(self, command):
        self.start(command)
        return self.answer()

    def start(self, command):
        print(command, file=self.process.stdin, flush=True)

    def answer(self):
        return self.process.stdout.readline().strip()

    def take(self):
        self("read")
        return self("take")
