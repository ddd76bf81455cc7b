"""Each command's help speaks of that command."""
import re
from collections import defaultdict

import pytest

# These mean the same to every command that takes them.
ALIKE = {"config", "ledger", "maildir", "help", "json", "repo", "dry-run"}


@pytest.fixture
def helps(home):
    return {command: home.text(command, "--help")
            for command in re.findall(r"(?m)^  ([a-z]+) ", home.text("--help"))}


def options(text):
    return dict(re.findall(r"(?m)^  --([a-z-]+) (?:[A-Z]+ )? *(.*)", text))


def test_an_option_that_commands_share_is_worded_for_each(helps):
    wordings = defaultdict(list)
    for text in helps.values():
        for name, wording in options(text).items():
            wordings[name].append(wording)
    assert len(wordings["since"]) >= 5 and len(wordings["undo"]) >= 2
    for name in set(wordings) - ALIKE:
        assert len(set(wordings[name])) == len(wordings[name]), name


def test_no_help_explains_another_command(helps):
    for command, text in helps.items():
        named = set(re.findall(r"\b(sweep|digest|import|mute|follow)", text.partition(": ")[2]))
        assert named <= {command.removeprefix("un")}, command


def test_help_lists_every_option_that_a_command_takes(home, helps):
    unused = {"watch": {"maildir"}, "collapse": {"maildir", "ledger"}}
    names = {name for text in helps.values() for name in options(text)}
    for command, text in helps.items():
        listed = set(options(text))
        # Any other is refused, unless it abbreviates one of these.
        taken = {name for name in names - listed
                 if not any(own.startswith(name) for own in listed)
                 and not home.run(command, f"--{name}", "-h", "-h", status=None).returncode}
        assert taken == unused.get(command, set()), command


def test_help_says_what_its_words_stand_for(helps):
    for command, text in helps.items():
        for word in "WHEN", "THREAD":
            assert (word in text) == (f"\n{word} is " in text), command
        assert max(map(len, text.splitlines())) <= 80, command
