"""Real list mail, which is not part of this repository. GITBOX_CORPUS names a directory of mboxrd
files, each with a .tsv that has a row for each message: thread, event, actor, comment and place."""
import csv
import os
import random
import re
from collections import defaultdict
from pathlib import Path

import pytest

from support.faults import NO_SYNCS
from support.home import ADDED, FOLDED
from support.hosts import Dovecot, Procmail
from support.imap_kinds import hosting, state
from support.mails import mbox, split

CORPUS = Path(os.environ["GITBOX_CORPUS"])
NAMES = sorted(path.stem for path in CORPUS.glob("*.mbox"))


def load(name):
    messages = split((CORPUS / f"{name}.mbox").read_bytes())
    with open(CORPUS / f"{name}.tsv") as table:
        return [{**row, "mail": mail}
                for row, mail in zip(csv.DictReader(table, delimiter="\t"), messages, strict=True)]


def mails(rows):
    return [row["mail"] for row in rows]


def visible(rows):
    return sorted(row["mail"] for row in rows if row["place"] != "folded")


def shuffled(items, seed=1):
    return random.Random(seed).sample(items, len(items))


@pytest.mark.parametrize("name", NAMES)
def test_procmail(home, name):
    rows = load(name)
    Procmail(home, "deliver.procmailrc").deliver(*mails(rows))
    assert (home.visible(), len(home.paths())) == (visible(rows), len(rows))


@pytest.mark.parametrize("name", NAMES)
def test_collapse(home, name):
    collapsed = home.run("collapse", CORPUS / f"{name}.mbox").stdout
    assert [mail[ADDED.match(mail).end():] for mail in split(collapsed)] == [
        row["mail"] for row in load(name) if row["place"] != "folded"]


@pytest.mark.parametrize("name", NAMES)
def test_sieve(home, name):
    rows = load(name)
    dovecot = Dovecot(home, "filter.sieve", settings='folder = "GitBox/{repo}";')
    dovecot.deliver(*mails(rows))
    seen = [(data[ADDED.match(data).end():], mailbox, flags)
            for mailbox, flags, data in dovecot.messages()]
    assert sorted(seen) == sorted(
        (row["mail"].replace(b"\r\n", b"\n"), "GitBox.Folded", {"\\Seen"})
        if row["place"] == "folded" else
        (row["mail"].replace(b"\r\n", b"\n"), "GitBox." + re.split("[/#]", row["thread"])[1], set())
        for row in rows)


@pytest.mark.parametrize("name", NAMES)
def test_import(home, name):
    rows = load(name)
    for _ in range(2):
        home.run("import", CORPUS / f"{name}.mbox")
        assert (home.visible(), len(home.paths())) == (visible(rows), len(rows))


@pytest.mark.parametrize("name", NAMES)
def test_sweep(home, name):
    rows = load(name)
    home.place(*shuffled(mails(rows)))
    before = home.messages()
    home.sweep()
    assert home.visible() == visible(rows)
    home.sweep("--undo")
    assert home.messages() == before


@pytest.mark.parametrize("kind", ["dovecot", "no-move"])
@pytest.mark.parametrize("name", NAMES)
def test_sweep_on_a_server(home, name, kind):
    rows = load(name)
    with hosting(home, kind, settings='folder = "GitBox/{repo}";') as server:
        server.fill(shuffled(mails(rows)))
        before = state(server)
        home.sweep("--refile")
        assert sorted((mail, folder, flags) for folder, flags, mail in server.messages()) == sorted(
            (row["mail"].replace(b"\r\n", b"\n"), *(
                ("GitBox/Folded", {"\\Seen"}) if row["place"] == "folded" else
                ("GitBox/" + re.split("[/#]", row["thread"])[1], set()))) for row in rows)
        home.sweep("--undo")
        assert state(server) == before


@pytest.mark.parametrize("order", ["as sent", "reversed", "shuffled"])
@pytest.mark.parametrize("way", ["deliver", "sweep"])
def test_one_report_for_each_pull_request(new_home, order, way):
    rows = load("hadoop-2025")
    ordered = {"as sent": list, "reversed": lambda x: x[::-1], "shuffled": shuffled}[order](rows)
    plain, kept = new_home(), new_home()
    kept.rules('when = { bot = true; }; keep = "latest";')
    for home in (plain, kept):
        if way == "sweep":
            home.place(*mails(ordered))
            home.sweep()
        for mail in mails(ordered) * (way == "deliver"):
            home.run("deliver", input=mail, env=NO_SYNCS)
    reports = sorted((row for row in rows if row["actor"] == "hadoop-yetus"),
                     key=lambda row: int(row["comment"].split("-")[1]))
    newest = {row["thread"]: row["mail"] for row in reports}
    assert (len(newest), len(reports)) == (79, 282)
    assert set(kept.visible()) == set(plain.visible()) - set(mails(reports)) | set(newest.values())


def prose(mail):
    """What people wrote, without hunks, code and quotations."""
    text = re.sub(rb"(?ms)^##########$.*?^Review Comment:$", b"", mail.split(b"\nURL: ", 1)[1])
    return re.sub(rb"(?ms)^ *```.*?^ *```|`[^`\n]*`|^ *>[^\n]*", b"", text)


def test_rules_pick_what_an_independent_count_picks(home):
    rows, me = load("hadoop-2025"), "steveloughran"
    home.configure(f"""me = "{me}"; rules = (
        {{ when = {{ author = "slfan1989"; }}; tags = "author"; }},
        {{ when = {{ reviewer = "anujmodi2021"; }}; tags = "reviewer"; }},
        {{ when = {{ reviewed_path = "hadoop-tools/**"; }}; tags = "path"; }},
        {{ when = {{ involved = true; }}; tags = "involved"; }});""")
    home.run("import", input=mbox(mails(rows)))
    picked = {stored.mail: set(stored.headers.get("Tags", "").split()) for stored in home.stored()}

    known = defaultdict(set)
    for row in rows:
        if row["verdict"] not in ("new", "revised"):
            continue
        tags, actor, event = known[row["thread"]], row["actor"], row["event"]
        facts = {
            "author": (event, actor) == ("opened", "slfan1989"),
            "own": (event, actor) == ("opened", "anujmodi2021"),
            "reviewer": (event, actor) == ("review", "anujmodi2021") and "own" not in tags,
            "path": b"\n##########\nhadoop-tools/" in row["mail"],
            "involved": (actor == me and event not in ("closed", "merged")) or (
                actor not in ("hadoop-yetus", "Copilot")
                and b"@" + me.encode() in prose(row["mail"]))}
        tags.update(tag for tag, holds in facts.items() if holds)
        assert picked[row["mail"]] == tags - {"own"}
    counts = {tag: sum(tag in tags for tags in picked.values())
              for tag in ("author", "reviewer", "path", "involved")}
    print(counts)
    assert min(counts.values()) > 50 and FOLDED in {stored.dir for stored in home.stored()}


@pytest.mark.parametrize("seed", [None, 1])
def test_three_threads_wait_for_one_of_hadoops_maintainers(home, seed):
    home.run("init", "--me", "steveloughran", "--preset", "maintainer")
    arriving = mails(load("hadoop-2025"))
    home.run("import", input=mbox(shuffled(arriving, seed) if seed else arriving))
    turns = home.json("status")["your_turn"]
    assert {entry["thread"][-4:]: entry["reason"] for entry in turns} == {
        "7882": "checks", "8031": "mention", "7980": "reply"}
    assert home.sweep("--refile")["moves"] == 0


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("way", ["import", "sweep"])
def test_no_real_notice_is_doubted(home, name, way):
    if way == "sweep":
        home.place(*mails(load(name)))
    arguments = [CORPUS / f"{name}.mbox"] if way == "import" else []
    assert home.json(way, *arguments)["doubted"] == 0


def test_the_maintainer_preset_folds_only_repeats_and_old_reports(home):
    home.run("init", "--me", "steveloughran", "--preset", "maintainer")
    assert len(split(home.run("collapse", CORPUS / "hadoop-2025.mbox").stdout)) == 796


def test_leaving_after_a_sweep_and_200_deliveries(home):
    home.run("init", "--me", "steveloughran", "--preset", "maintainer")
    every = mails(load("hadoop-2025"))
    for n, mail in enumerate(every[:-200]):
        home.place(mail, flags=[None, "", "S", "FS"][n % 4])
    before = home.messages()
    assert home.sweep("--refile")["folded"] > 150
    for mail in every[-200:]:
        home.run("deliver", input=mail, env=NO_SYNCS)
    home.sweep("--restore")
    assert before.items() <= home.messages().items()
    assert [(stored.dir, stored.flags) for stored in home.stored()
            if stored.path not in before] == [("", "")] * 200
