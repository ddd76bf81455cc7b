"""What `init` prints."""
import re
import shlex

import pytest

from support.hosts import CONTRIB
from support.mails import comment, opened

RECIPES = {"procmail": "procmail/deliver.procmailrc", "sieve": "sieve/filter.sieve",
           "maildrop": "maildrop/deliver.mailfilter"}


def steps(output):
    return re.findall(r"(?m)^    gitbox-filter (.*)", output)


def code(text):
    return " ".join(re.sub(r"(?m)^ *#.*", "", text).split())


def recipes_in(output):
    return [agent for agent, file in RECIPES.items()
            if code((CONTRIB / file).read_text()) in code(output)]


@pytest.mark.parametrize("sign, agent", [
    (".profile", "procmail"), (".dovecot.sieve", "sieve"), (".mailfilter", "maildrop")])
def test_three_steps_that_can_be_typed(home, sign, agent):
    (home.path / sign).touch()
    home.place(opened())
    output = home.text("init", "--me", "alice")
    assert steps(output) == ["sweep --refile", f"init --agent {agent}", "status"]
    assert len(output.splitlines()) <= 12 and not recipes_in(output)
    written = home.config.read_text()
    printed = [recipes_in(home.text(*shlex.split(step))) for step in steps(output)]
    assert printed == [[], [agent], []]
    assert home.config.read_text() == written


@pytest.mark.parametrize("agent", RECIPES)
def test_a_recipe_alone_writes_nothing(home, agent):
    assert recipes_in(home.text("init", "--agent", agent)) == [agent]
    assert not home.snapshot()


@pytest.mark.parametrize("agent", RECIPES)
@pytest.mark.parametrize("options", ["--me alice", "--preset archiver"])
def test_a_recipe_with_a_configuration(home, agent, options):
    output = home.text("init", *options.split(), "--agent", agent)
    assert recipes_in(output) == [agent] and steps(output) == ["sweep --refile", "status"]
    assert home.json("check")["rules"]


def test_the_archiver_may_have_a_login_too(home):
    home.run("init", "--preset", "archiver", "--me", "alice")
    home.deliver(comment("@alice can you look?", actor="bob"))
    assert [turn["reason"] for turn in home.json("status")["your_turn"]] == ["mention"]


@pytest.mark.parametrize("options", ["--agent x", "--agent sieve --sources github"])
def test_a_recipe_is_no_excuse_for_a_mistake(home, options):
    assert home.text("init", *options.split(), status=64) == ""


def test_a_recipe_must_be_told_of_another_configuration(home):
    assert "add -c" in home.text("init", "--me", "alice", "-c", home.path / "other")
    assert "add -c" not in home.text("init", "--me", "alice")
