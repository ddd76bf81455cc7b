"""Running commands against the clock."""
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator, Sequence

from support.home import Home


@contextmanager
def scratch_homes(count: int) -> Iterator[list[Home]]:
    """Under $TMPDIR, which must be on a real disk for syncs to cost what they do."""
    with tempfile.TemporaryDirectory(prefix="gitbox-bench-") as root:
        os.chmod(root, 0o755)
        homes = [Home(Path(root, str(n))) for n in range(count)]
        for home in homes:
            home.folder("")
        yield homes


@dataclass
class Contender:
    name: str
    home: Home
    command: Sequence[object]
    seconds: list[float] = field(default_factory=list)
    processor_seconds: list[float] = field(default_factory=list)

    def run(self, input: Path = Path(os.devnull)) -> float:
        argv = [str(word) for word in self.command]
        program = shutil.which(argv[0]) or argv[0]
        env = {"HOME": str(self.home.path), "PATH": "/usr/bin:/bin"}
        files = [(os.POSIX_SPAWN_OPEN, 0, str(input), os.O_RDONLY, 0),
                 (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        start = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawn(program, argv, env, file_actions=files), 0)
        self.seconds.append(time.perf_counter() - start)
        self.processor_seconds.append(usage.ru_utime + usage.ru_stime)
        if status:
            raise SystemExit(f"{self.name} failed")
        return self.seconds[-1]

    def must_have_stored(self, count: int) -> None:
        """A peer that does not do the work would look fast."""
        if len(self.home.paths()) != count:
            raise SystemExit(f"{self.name} did not store all {count} messages")

    def peak_megabytes(self, input: Path = Path(os.devnull)) -> float:
        with open(input) as stdin:
            result = subprocess.run(["/usr/bin/time", "-f", "%M", *map(str, self.command)],
                                    stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                                    env={"HOME": str(self.home.path)}, check=True)
        return int(result.stderr.split()[-1]) / 1000


def race(contenders: list[Contender], mails: list[bytes]) -> None:
    """Gives each mail to all of them before the next, starting with another each time."""
    file = contenders[0].home.path / "mail"
    os.sync()
    for n, mail in enumerate(mails):
        file.write_bytes(mail)
        for turn in range(len(contenders)):
            contenders[(n + turn) % len(contenders)].run(file)


def compare(ours: Contender, peer: Contender, target: str) -> None:
    ours_ms, peer_ms = (1000 * statistics.median(c.seconds) for c in (ours, peer))
    means = statistics.mean(ours.seconds) / statistics.mean(peer.seconds)
    print(f"{ours.name}: {ours_ms:.2f} ms; {peer.name}: {peer_ms:.2f} ms;",
          f"ratio {ours_ms / peer_ms:.2f} (of means {means:.2f}), target {target}", flush=True)
