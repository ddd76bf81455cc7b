"""How the program finds its second part, and that it needs none of it to deliver."""
import os
import re
import shutil
import subprocess

import pytest

from support.home import BUILD, PROGRAM
from support.hosts import need
from support.imap_servers import DovecotServer

SECOND = BUILD / "gitbox-filter-imap"
MAKEFILE = (BUILD / "Makefile").read_text()


def directory(name):
    """Where `make install` puts things."""
    return re.sub(r"\$[({](\w+)[)}]", lambda match: directory(match[1]),
                  re.search(rf"(?m)^{name} = (.*)", MAKEFILE)[1])


@pytest.fixture
def installed(home):
    """The two programs, as under a DESTDIR, with a configuration that needs both."""
    paths = []
    for program, place in ((PROGRAM, "bindir"), (SECOND, "pkglibexecdir")):
        paths.append(home.path / "moved" / directory(place).lstrip("/") / program.name)
        paths[-1].parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(program, paths[-1])
    with DovecotServer() as server:
        home.configure(server.settings())
        yield paths


def check(home, program, **env):
    return subprocess.run([program, "check"], env={**home.env, **env}, capture_output=True,
                          text=True)


def test_a_moved_installation_works_through_a_link(home, installed):
    link = home.path / "sieve-pipe/gitbox-filter"
    link.parent.mkdir()
    link.symlink_to(installed[0])
    assert "logged in" in check(home, installed[0]).stdout
    assert "logged in" in check(home, link).stdout


def test_it_needs_no_proc(home, installed):
    need("cc")
    source, library = home.path / "no-proc.c", home.path / "no-proc.so"
    source.write_text("""
        #define _GNU_SOURCE
        #include <dlfcn.h>
        #include <string.h>
        char *realpath(const char *name, char *path) {
            char *(*real)(const char *, char *) = dlsym(RTLD_NEXT, "realpath");
            return strncmp(name, "/proc/", 6) ? real(name, path) : 0;
        }
        char *__realpath_chk(const char *name, char *path, size_t size) {
            return realpath(name, path);
        }""")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    env = {"LD_PRELOAD": str(library), "PATH": f"/nonexistent:{installed[0].parent}"}
    assert "logged in" in check(home, installed[0], **env).stdout
    assert "logged in" in check(home, PROGRAM.name, **env).stdout


@pytest.mark.skipif(os.path.exists(f"{directory('pkglibexecdir')}/{SECOND.name}"),
                    reason="it is installed")
def test_a_missing_second_program_is_named(home, installed):
    installed[1].unlink()
    result = check(home, installed[0])
    (line,) = result.stderr.splitlines()
    assert result.returncode == 69 and str(installed[1]) in line


def test_a_configuration_in_a_pipe_is_not_taken_for_an_empty_one(home, installed):
    result = home.run("sweep", "-c", "/dev/stdin", input=home.config.read_bytes(), status=78)
    assert "regular file" in result.err


@pytest.mark.skipif("-l:libetpan.a" not in MAKEFILE, reason="the shared libetpan brings TLS along")
def test_only_the_second_program_loads_tls():
    need("ldd")
    first, second = (subprocess.check_output(["ldd", each], text=True)
                     for each in (PROGRAM, SECOND))
    assert not re.search("tls|ssl|sasl|etpan", first) and "libgnutls" in second
