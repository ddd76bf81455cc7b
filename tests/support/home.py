"""A scratch home directory, and the program run in it."""
import json
import os
import re
import subprocess
from pathlib import Path

from support.mails import mbox

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GITBOX_BUILD", SOURCE)).resolve()
PROGRAM = BUILD / "gitbox-filter"
SANITIZED = b"__asan_init" in PROGRAM.read_bytes()
ADDED = re.compile(rb"(?:(?:X-GitBox-[\w-]+|X-Label|Supersedes): .*\n)*")
FOLDED = ".GitBox.Folded"


def added_headers(data):
    start = data.index(b"\n") + 1 if data.startswith(b"From ") else 0
    lines = ADDED.match(data, start).group().decode("ascii").splitlines()
    return {name.removeprefix("X-GitBox-"): value
            for name, value in (line.split(": ", 1) for line in lines)}


class Stored:
    def __init__(self, root, path):
        self.path = path
        self.dir = "/".join(path.relative_to(root).parts[:-2])
        self.data = path.read_bytes()
        self.mail = self.data[ADDED.match(self.data).end():]
        self.headers = added_headers(self.data)
        self.flags = path.name.partition(":2,")[2]

    def rename(self, flags):
        """What a mail client does."""
        target = self.path.parent.parent / "cur" / f"{self.path.name.split(':')[0]}:2,{flags}"
        self.path = self.path.rename(target)

    def move(self, home, dir, name=None):
        """Likewise. Some clients give the file a new name."""
        name = f"{name or self.path.name.split(':')[0]}:2,{self.flags}"
        self.path = self.path.rename(home.folder(dir) / "cur" / name)


class Home:
    def __init__(self, path):
        self.path = path
        self.maildir = path / "Maildir"
        self.config = path / ".config/gitbox-filter/config"
        self.ledger = path / ".local/state/gitbox-filter/ledger.db"
        self.env = {"HOME": str(path), "ASAN_OPTIONS": "verify_asan_link_order=0:exitcode=99",
                    "UBSAN_OPTIONS": "halt_on_error=1:exitcode=99"}
        self._placed = 0

    def configure(self, text):
        self.config.parent.mkdir(parents=True, exist_ok=True)
        self.config.write_bytes(text if isinstance(text, bytes) else text.encode())

    def rules(self, *rules, settings=""):
        self.configure(f'me = ["me"];\n{settings}\nrules = (\n'
                       + ",\n".join("{ %s }" % rule for rule in rules) + "\n);\n")

    def run(self, *arguments, input=b"", status=0, env=None, under=(), **options):
        """A `status` of None accepts any. `under` is a command that runs the program."""
        if "stdin" not in options:
            options["input"] = input
        options.setdefault("stdout", subprocess.PIPE)
        result = subprocess.run([*under, PROGRAM, *arguments], stderr=subprocess.PIPE, timeout=300,
                                env={**self.env, **(env or {})}, **options)
        result.err = result.stderr.decode()
        assert status in (None, result.returncode), (result.returncode, result.err)
        return result

    def start(self, *arguments, env=None, **options):
        return subprocess.Popen([PROGRAM, *arguments], env={**self.env, **(env or {})}, **options)

    def text(self, *arguments, **options):
        return self.run(*arguments, **options).stdout.decode()

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def notice(self, mail):
        return self.json("explain", input=mail)["notice"]

    def deliver(self, *mails):
        for mail in mails:
            result = self.run("deliver", input=mail)
            assert (result.stdout, result.err) == (b"", "")

    def arrive(self, way, *mails):
        """By "deliver", by "import", or by being placed and swept, as in "sweep --new"."""
        if way == "deliver":
            self.deliver(*mails)
        elif way == "import":
            self.run("import", input=mbox(mails))
        else:
            self.place(*mails)
            self.sweep(*way.split()[1:])

    def filter(self, mail):
        result = self.run("filter", input=mail)
        assert result.err == ""
        return added_headers(result.stdout)

    def sweep(self, *arguments):
        return self.json("sweep", *arguments)

    def folder(self, dir):
        for sub in ("cur", "new", "tmp"):
            (self.maildir / dir / sub).mkdir(parents=True, exist_ok=True)
        return self.maildir / dir

    def place(self, *mails, dir="", flags=None):
        """Stores mail as another program would."""
        for mail in mails:
            self._placed += 1
            name = f"{self._placed}.other.host"
            name = f"new/{name}" if flags is None else f"cur/{name}:2,{flags}"
            (self.folder(dir) / name).write_bytes(mail)

    def paths(self):
        return sorted(path for path in self.maildir.rglob("*")
                      if path.parent.name in ("new", "cur") and path.is_file())

    def stored(self):
        return [Stored(self.maildir, path) for path in self.paths()]

    def find(self, mail):
        (found,) = [stored for stored in self.stored() if stored.mail == mail]
        return found

    def visible(self):
        return sorted(stored.mail for stored in self.stored() if stored.dir != FOLDED)

    def snapshot(self, root=None):
        return {path: (path.read_bytes(), path.stat().st_mtime_ns)
                for path in (root or self.path).rglob("*") if path.is_file()}

    def messages(self):
        """A snapshot of the mail alone, without the files that come with a new folder."""
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in self.paths()}
