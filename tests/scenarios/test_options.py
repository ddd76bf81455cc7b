"""Options that several commands share."""
import re

import pytest

from support.mails import comment, ended, opened

DAY = 86400


def test_an_abbreviation_has_one_meaning(home):
    home.run("import", "--lea", "--led", home.path / "l.db", input=opened())
    assert not home.paths()
    assert len(home.json("threads", "--l", home.path / "l.db")) == 1
    assert home.json("stats", "--l", home.path / "l.db", "--s", "7d")["notices"] == 0
    assert home.run("stats", "--s", "7d").err == ""
    assert "--re could be --refile or --rebuild" in home.run("sweep", "--re", status=64).err


def test_the_ledgers_option_has_one_name(home):
    assert "unknown option --state" in home.run("threads", "--state", "merged", status=64).err
    home.run("deliver", "--state", home.path / "l.db", input=opened(), status=75)
    assert not home.paths()


def test_init_names_the_inboxes(home):
    home.run("init", "--me", "me", "--inbox", "Lists/A, Lists/B*", "--inbox", "Work")
    assert 'inboxes = ["Lists/A", "Lists/B*", "Work"];\n' in home.config.read_text()


@pytest.mark.parametrize("options, lines, absent", [
    ("a@example.org --host h --port 1993 --ca-file ~/ca.pem --inbox Lists/A,inbox --inbox B",
     ["port = 1993;", 'ca_file = "~/ca.pem";', 'watch = ["INBOX", "Lists/A", "B"];'], "security"),
    ("a@example.org --host h --port 143", ["port = 143;", 'security = "starttls";'], "993"),
    ("a@pm.me --port 143 --ca-file /ca.pem", ["port = 143;", 'ca_file = "/ca.pem";'], "bridge")])
def test_init_says_how_to_connect(home, options, lines, absent):
    home.run("init", "--me", "me", "--password-command", "true", "--imap", *options.split())
    group = home.config.read_text().split("imap = {")[1].split("};")[0]
    assert [line for line in lines if f"\n  {line}" not in group] == []
    assert absent not in group


@pytest.mark.parametrize("options", [
    "--port 993", "--ca-file x", "--inbox a\nb", "--imap a@me.com --password-command x --port 0",
    "--imap a@me.com --password-command x --port 1;", "--inbox a/../b",
    "--imap a@me.com --password-command x --port 4294968289"])
def test_init_writes_nothing_for_a_wrong_option(home, options):
    home.run("init", "--me", "me", *options.split(" "), status=64)
    assert not home.config.exists()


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
