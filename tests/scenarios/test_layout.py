"""The direction of the source's includes, as docs/architecture.md gives it."""
import re
from functools import cache
from graphlib import TopologicalSorter
from os.path import dirname

import pytest

from support.home import SOURCE

LAYERS = ["base", "mail", "notice", "rules", "decide", "ledger", "store", "work", "report", "cli"]
FILES = {str(path.relative_to(SOURCE)): path
         for top in ("include", "filter", "rules") for path in (SOURCE / top).rglob("*.[ch]")}


def layer(name):
    first = name.removeprefix("include/gitbox/").removeprefix("filter/").split("/")[0]
    return {"embedded.h": "cli"}.get(first, first.removesuffix(".h"))


def includes(name):
    """A public header is named from include/, and a private one must lie beside its user."""
    return [f"include/{header}" if header.startswith("gitbox/") else f"{dirname(name)}/{header}"
            for header in re.findall(r'(?m)^#include "(.*)"', FILES[name].read_text())]


@cache
def layers_seen_by(name):
    return frozenset({layer(name)}.union(*map(layers_seen_by, includes(name))))


def test_every_file_is_in_a_layer():
    assert {layer(name) for name in FILES} == set(LAYERS)


def test_no_include_goes_round_in_a_circle():
    assert len(list(TopologicalSorter({name: includes(name) for name in FILES}).static_order())) \
        == len(FILES)


@pytest.mark.parametrize("own", LAYERS)
def test_includes_point_one_way(own):
    for name in (name for name in FILES if layer(name) == own):
        seen = layers_seen_by(name)
        assert seen <= set(LAYERS[:LAYERS.index(own) + 1]), name
        assert own in ("work", "report", "cli") or not {"ledger", "store"} <= seen, name


@pytest.mark.parametrize("pattern, where", [
    (r"SOURCE_(JIRA|GITHUB|GERRIT|GITEA|GITLAB)|issuecomment", "notice"),
    (r"\bsqlite3", "ledger/"),
    (r"ops->apply\(", "work/apply.c"),
    (r"SET \(\" FILING_COLUMNS", "ledger/filing.c")])
def test_what_only_one_part_knows(pattern, where):
    knowing = [name for name, path in FILES.items() if re.search(pattern, path.read_text())]
    assert knowing
    for name in knowing:
        assert re.match(f"(filter|include/gitbox)/{where}", name)


@cache
def headers_seen_by(name):
    return frozenset(includes(name)).union(*map(headers_seen_by, includes(name)))


def test_a_session_is_opaque_to_the_command_line():
    assert "include/gitbox/work/session.h" in headers_seen_by("filter/work/sweep.c")
    for name in (name for name in FILES if layer(name) == "cli"):
        assert "include/gitbox/work/session.h" not in headers_seen_by(name), name


def test_an_interface_needs_no_private_header():
    for name in (name for name in FILES if name.startswith("include/")):
        assert all(header.startswith("include/") for header in includes(name)), name
