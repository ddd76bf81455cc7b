"""`watch`, running beside a test."""
import signal
import subprocess
from pathlib import Path

from support.hosts import with_clock
from support.processes import wait_until

PATIENCE = 60  # seconds; only a failing test waits so long


def hurried(times):
    """An environment in which the program's clocks run faster, but it is as patient as ever."""
    return {**with_clock(f"+0 x{times}"), "GITBOX_IMAP_TIMEOUT": str(PATIENCE * times)}


class Watch:
    """When the block ends it gets SIGTERM, and must exit with 0."""

    def __init__(self, home, *arguments, env=None, **options):
        self._out, self._err = home.path / "watch.out", home.path / "watch.err"
        with open(self._out, "wb") as out, open(self._err, "wb") as err:
            self.process = home.start("watch", *arguments, env=env, stdin=subprocess.DEVNULL,
                                      stdout=out, stderr=err, **options)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.process.send_signal(signal.SIGKILL if failure else signal.SIGTERM)
        status = self.process.wait(PATIENCE)
        assert failure or status == 0, self.err

    @property
    def out(self):
        return self._out.read_text()

    @property
    def err(self):
        return self._err.read_text()

    @property
    def kilobytes(self):
        """Of its own, not shared with a library or a file."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("RssAnon:")[1].split()[0])

    @property
    def descriptors(self):
        return len(list(Path(f"/proc/{self.process.pid}/fd").iterdir()))

    def until(self, condition):
        assert wait_until(lambda: self.process.poll() is not None or condition(), PATIENCE) \
            and self.process.poll() is None, self.out + self.err

    def says(self, text, times=1):
        self.until(lambda: (self.out + self.err).count(text) >= times)
