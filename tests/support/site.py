"""/etc/gitbox-filter.conf, as only the commands of one test see it."""
import subprocess
from functools import cache

from support.home import PROGRAM, SOURCE
from support.hosts import PATH, lacking

SITE = "/etc/gitbox-filter.conf"


@cache
def obstacle():
    if f"\0{SITE}\0".encode() not in PROGRAM.read_bytes():
        return "a build whose sysconfdir is /etc"
    if subprocess.run([*with_site_file("/nonexistent"), "true"], capture_output=True).returncode:
        return "a mount namespace"


def with_site_file(path):
    return ["env", f"PATH={PATH}", SOURCE / "tests/support/with-site-file", path]


class Site:
    """`path` stands for the file, and `under` runs a command that sees it so."""

    def __init__(self, directory):
        if obstacle():
            lacking(obstacle())
        self.path = directory / "site.conf"
        self.under = with_site_file(self.path)

    def configure(self, text):
        """As editors do, so that nobody reads half of it."""
        self.path.with_suffix(".new").write_text(text)
        self.path.with_suffix(".new").chmod(0o644)
        self.path.with_suffix(".new").rename(self.path)

    def admit(self, home):
        """From now on, the program sees this file when it runs in `home`."""
        run = home.run
        home.run = lambda *arguments, **options: run(*arguments, under=self.under, **options)
        home.start = lambda *arguments, env=None, **options: subprocess.Popen(
            [*self.under, PROGRAM, *arguments], env={**home.env, **(env or {})}, **options)
        return home
