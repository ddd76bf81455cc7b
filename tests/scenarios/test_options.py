"""Options that several commands share."""
import re

import pytest

from support.mails import comment, ended, opened

DAY = 86400


@pytest.mark.parametrize("line", [
    "import --l", "import --le", "stats --s x", "stats --state=x", "threads --st x", "check --m x",
    "check --ma x", "init --p reviewer", "init --h", "mute kite#7 --s x", "deliver --n",
    "threads --led x", "stats --si 1d"])
def test_a_later_option_spoils_no_abbreviation(home, line):
    assert home.text(*line.split(), "--help").startswith("usage:")


def test_abbreviations_keep_their_meaning(home):
    home.run("import", "--l", "--state", home.path / "l.db", input=opened())
    assert not home.paths()
    for option in "--ledger", "--state", "--st":
        assert len(home.json("threads", option, home.path / "l.db")) == 1
    assert "no ledger at 7d" in home.run("stats", "--s", "7d").err
    home.run("sweep", "--re", status=64)


@pytest.mark.parametrize("since, zone, notices", [
    ("2023-11-14", "UTC0", 2), ("2023-11-15", "UTC0", 1), ("2023-11-15", "EET-2", 2),
    ("2023-11-14 22:14", "UTC0", 1), ("2023-11-14T22:13:20Z", "EET-2", 2),
    ("2023-11-14T22:13:21Z", "EET-2", 1), ("2023-11-15T00:13+02:00", "UTC0", 2),
    ("2023-11-17", "UTC0", 0), ("9999w", "UTC0", 2)])
def test_since_takes_dates(home, since, zone, notices):
    home.deliver(opened(), comment("x", 2 * DAY, number=8))
    stats = home.json("stats", "--since", since, env={"TZ": zone})
    assert stats["notices"] == len(stats["threads"]) == notices
    assert sum(actor["mails"] for actor in stats["actors"]) == notices
    assert len(home.json("threads", "--since", since, env={"TZ": zone})) == notices


@pytest.mark.parametrize("since", ["2023-02-30", "14-11-23", "11/14/2023", "2023-11-14x", "2023"])
def test_what_is_no_date(home, since):
    assert "a date such as" in home.run("stats", "--since", since, status=64).err


def test_a_report_on_a_ledger_that_is_not_there(home):
    assert home.run("threads").err == ""
    assert "use --is merged" in home.run("threads", "--state", "merged", cwd=home.path).err
    home.configure('ledger = "~/lost.db";')
    for command in "threads", "stats", "tags", "explain":
        assert f"no ledger at {home.path}/lost.db" in home.run(command, input=opened()).err
    home.deliver(opened())
    assert home.run("threads").err == ""


def test_threads_by_state(home):
    home.deliver(opened(), ended(at=1), opened(number=8), comment("x", 2, number=9))
    for state, numbers in ("merged", "7"), ("open", "98"), ("closed", ""):
        assert "".join(t["thread"][-1] for t in home.json("threads", "--is", state)) == numbers
    home.run("threads", "--is", "unknown", status=64)


def test_the_overview_groups_commands_by_job(home):
    assert re.search(r"\nIn the path of mail:\n  filter .*\n  deliver ", home.text("--help"))
