"""The manual, the completions and the cookbook say what the program does."""
import re
import shlex
import subprocess
import time

import pytest

from support.home import FOLDED, PROGRAM, SOURCE
from support.hosts import Dovecot, Procmail, need
from support.mails import T0, comment, ended, github, opened, ordinary, removal, review

DOCS = SOURCE / "docs"


def commands(home):
    return re.findall(r"(?m)^  ([a-z]+) ", home.text("--help"))


def keys(file, table):
    body = (SOURCE / "rules" / file).read_text().split(f"{table}[] = {{")[1].split("{0}")[0]
    return re.findall(r'\{\.name = "(\w+)"', body)


def test_every_command_and_option_is_in_the_man_page(home):
    items = " ".join(re.findall(r"(?m)^\.(?:It|Fl) .*", (DOCS / "gitbox-filter.1").read_text()))
    assert len(commands(home)) >= 17
    for command in commands(home):
        assert re.search(rf"(Cm|,) {command}\b", items)
        for option in re.findall(r"(?m)^  -(-[a-z-]+)", home.text(command, "--help")):
            assert f"Fl {option}" in items


@pytest.mark.parametrize("file, table", [
    ("settings.c", "setting_keys"), ("conditions.c", "condition_keys"), ("actions.c", "rule_keys"),
    ("account.c", "imap_keys")])
def test_every_key_is_in_the_man_page_and_the_reference(file, table):
    page, reference = (DOCS / "gitbox-filter.conf.5").read_text(), (DOCS / "rules.md").read_text()
    assert len(keys(file, table)) >= 8
    for key in keys(file, table):
        assert re.search(rf"(?m)^\.(It )?Ic (\w+ , )*{key}\b", page) and f"`{key}`" in reference


def test_the_version(home):
    assert re.fullmatch(r"gitbox-filter \d+\.\d+\.\d+\n", home.text("--version"))


def blocks(text, language=""):
    return [body for kind, body in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", text)
            if kind == language]


@pytest.mark.parametrize("page", ["README.md", "docs/rules.md", "docs/imap.md", "docs/forges.md",
                                  "docs/cookbook.md"])
def test_configurations_in_the_manual_load(home, page):
    examples = blocks((SOURCE / page).read_text(), "conf")
    assert examples
    for example in examples:
        home.configure(example)
        assert home.json("check", "--maildir", home.maildir)["warnings"] == []


@pytest.mark.parametrize("page, language, recipe", [
    ("README.md", "procmail", "procmail/deliver.procmailrc"),
    ("docs/hosts.md", "procmail", "procmail/deliver.procmailrc"),
    ("README.md", "sieve", "sieve/filter.sieve")])
def test_the_manual_has_the_recipes_as_shipped(page, language, recipe):
    def code(text):
        return re.sub(r"(?m)^ *#.*", "", text).split()
    (shown,) = blocks((SOURCE / page).read_text(), language)
    assert code(shown) == code((SOURCE / "contrib" / recipe).read_text())


def test_links_lead_somewhere():
    for page in [SOURCE / "README.md", SOURCE / "NEWS.md", *DOCS.glob("*.md")]:
        for name, anchor in re.findall(r"\]\(([^)#:]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / name if name else page
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            anchors = [re.sub(r"[^\w-]", "", heading.replace(" ", "-")) for heading in headings]
            assert anchor in ["", *anchors], (page, name, anchor)


@pytest.mark.parametrize("line, completion", [
    ("swe", "sweep"), ("sweep --dr", "--dry-run"), ("init --preset rev", "reviewer"),
    ("wat", "watch"), ("init --pass", "--password-command"), ("init --sources ge", "gerrit"),
    ("sea", "search"), ("sweep --res", "--restore"), ("threads --wh", "--where"),
    ("done --li", "--list"), ("help sea", "search")])
def test_bash_completion(line, completion):
    need("bash")
    script = (f". {SOURCE}/contrib/completions/gitbox-filter; COMP_WORDS=(x {line});"
              f"COMP_CWORD={len(line.split())}; _gitbox_filter {PROGRAM}; echo ${{COMPREPLY[*]}}")
    assert subprocess.check_output(["bash", "-c", script], text=True) == completion + "\n"


@pytest.mark.parametrize("line, completion", [
    ("swe", "sweep:tidy the mail"), ("threads --s", "--since:only what has changed")])
def test_zsh_completion(line, completion):
    need("zsh")
    script = (f"_describe() {{ print -l -- ${{(P)2}} }}; words=({PROGRAM} {line}); CURRENT=$#words;"
              f"PREFIX=$words[-1]; . {SOURCE}/contrib/completions/_gitbox-filter")
    assert f"\n{completion}" in subprocess.check_output(["zsh", "-fc", script], text=True)


@pytest.mark.parametrize("script", ["gitbox-filter", "_gitbox-filter"])
def test_the_completions_have_each_condition_that_where_takes(home, script):
    text = (SOURCE / "contrib/completions" / script).read_text()
    offered = re.findall(r"\w+", re.search(r"(?s)actor .* verdict", text)[0])
    assert offered == sorted(
        key for key in keys("conditions.c", "condition_keys")
        if "for rules only" not in home.run("threads", "--where", f"{key} = 1", status=None).err)


COOKBOOK = dict(section.split("\n", 1)
                for section in (DOCS / "cookbook.md").read_text().split("\n## ")[1:])
QUESTIONS = re.findall(r"(?m)^# (.*)\ngitbox-filter (.*)", COOKBOOK.pop("Prepare a release"))
FORWARDING = "Send some mail to another address"
KITE = ".GitBox.kite"


def report(id, number=7):
    return comment("report", id, id, "ci[bot]", number=number)


# The mails for each wish, and where each ends up: its folder, flags and tags.
WISHES = {
    "Put my pull requests in one folder": (
        [opened(actor="me"), comment("x"), opened(number=8)],
        [".GitBox.Mine", ".GitBox.Mine", KITE]),
    "Keep only the newest CI report": ([report(1), report(2)], [f"{FOLDED} S", KITE]),
    "Mark reports read, except on my pull requests": (
        [opened(), report(1), opened(actor="me", number=8), report(2, 8), report(3, 9)],
        [KITE, f"{KITE} S", KITE, KITE, KITE]),
    "Follow what a colleague reviews": (
        [review("x"), comment("y"), comment("y", actor="bob", number=8)],
        [f"{KITE} bob", f"{KITE} bob", KITE]),
    "Give each reviewer a folder": (
        [opened(), comment("LGTM", actor="bob"), review("x", 1, actor="carol")],
        [KITE, ".Reviews.bob", ".Reviews.bob"]),
    "Collect a team's pull requests": (
        [opened(actor="bo"), opened(number=8)], [".GitBox.Storage", KITE]),
    "See what is ready to merge": (
        [opened(), comment("+1", 1, actor="bob")], [KITE, ".GitBox.Ready"]),
    "Flag the report when my build is red": (
        [opened(actor="me"), comment("-1 overall", 1, actor="tez-yetus")], [KITE, f"{KITE} F"]),
    "Watch a part of the code": (
        [review("x"), review("x", id=1, path="src/net/a/b.c"), comment("y")],
        [KITE, ".GitBox.Network", ".GitBox.Network"]),
    "Flag mail in which a person asks me or my team": (
        [comment("@apache/kite-committers"), comment("@me", actor="ci[bot]")], [f"{KITE} F", KITE]),
    "Mark my own words read": ([comment("x", actor="me"), comment("x")], [f"{KITE} S", KITE]),
    "See only the openings of a busy repository": (
        [opened(), comment("x"), comment("@me", id=1)], [KITE, f"{FOLDED} S", KITE]),
    "Silence dependency updates": (
        [opened(actor="dependabot[bot]"), report(1), comment("x")],
        [f"{FOLDED} S", f"{FOLDED} S", KITE]),
    "Colour security mail red in Thunderbird": (
        [comment("see CVE-2099-1"), comment("x", id=1)], [f"{KITE} $label1", KITE]),
    "See what was deleted": ([comment("x"), removal("x", 1)], [KITE, ".GitBox.Removed"]),
    "Archive finished work": (
        [opened(), ended(at=1), opened(number=8)], [".Archive.kite.2023"] * 2 + [KITE]),
    "Flag requests for my review": (
        [github("/issue_event/1", "@alice requested your review on: x"), comment("x")],
        [f"{KITE} F", KITE]),
    FORWARDING: ([opened(), comment("x")], [f"{KITE} team", KITE]),
}


@pytest.mark.parametrize("wish", COOKBOOK)
def test_the_cookbook(home, wish):
    mails, expected = WISHES[wish]
    home.configure('me = "me"; sources = ["gitbox", "github"];'
                   f"rules = ({blocks(COOKBOOK[wish])[0]});")
    home.deliver(*mails)
    if "--refile" in COOKBOOK[wish]:
        home.sweep("--refile")
    assert [" ".join(filter(None, [s.dir, s.flags, s.headers.get("Tags")]))
            for s in map(home.find, mails)] == expected


# The threads that answer each of a release manager's questions.
ANSWERS = {
    "What is ready to merge?": [2],
    "What fails its checks?": [3],
    "What has been idle for a month?": [1],
    "What has no reviewer yet?": [1, 3, 4],
    "What have newcomers sent?": [4],
    "What was merged in the last quarter?": [5],
}


@pytest.mark.parametrize("question, command", QUESTIONS)
def test_a_release_managers_questions(home, question, command):
    def ago(days):
        return int(time.time()) - T0 - days * 24 * 3600
    assert len(QUESTIONS) == len(ANSWERS)
    home.deliver(opened(at=ago(200), number=1),
                 opened(at=ago(9), number=2), comment("LGTM", ago(8), 1, "bob", number=2),
                 opened(at=ago(9), number=3),
                 comment("-1 overall", ago(8), 2, "tez-yetus", number=3),
                 opened(at=ago(9), actor="dan", number=4),
                 opened(at=ago(150), number=5), ended(at=ago(80), number=5),
                 ended(at=ago(100), number=6), comment("Thanks.", ago(1), 3, number=6))
    found = [int(thread["thread"].split("#")[1]) for thread in home.json(*shlex.split(command))]
    assert sorted(found) == ANSWERS[question]


@pytest.mark.parametrize("command", re.findall(
    r"(?m)^gitbox-filter .*", "".join(blocks((DOCS / "status.md").read_text(), "sh"))))
def test_the_examples_of_the_status_page_run(home, command):
    home.configure('me = "me";')
    home.deliver(opened(at=int(time.time()) - T0), comment("@me, a socket leaks?", 5))
    assert home.run(*shlex.split(command.split(" # ")[0])[1:]).err == ""


@pytest.mark.parametrize("host", ["procmail", "sieve"])
def test_forwarding_by_tag(home, host):
    sendmail = home.path / "sendmail"
    sendmail.write_text(f'#!/bin/sh\ncat >/dev/null; echo "$@" >>{home.path}/sent\n')
    sendmail.chmod(0o755)
    (lines,) = blocks(COOKBOOK[FORWARDING], host)
    rules = f"rules = ({blocks(COOKBOOK[FORWARDING])[0]});"
    if host == "procmail":
        home.configure(rules)
        agent = Procmail(home, "deliver.procmailrc")
        agent.rc.write_text(f"SENDMAIL={sendmail}\n{lines}\n{agent.rc.read_text()}")
    else:
        agent = Dovecot(home, "filter.sieve", settings=rules)
        agent.conf.write_text(agent.conf.read_text().replace("/bin/false", str(sendmail)))
        script = home.path / "main.sieve"
        script.write_text(re.sub(r'(?m)^.*"X-GitBox-Tags".*\n', lambda m: m[0] + lines,
                                 script.read_text()))
    agent.deliver(opened(), comment("x"), b"X-GitBox-Tags: team\n" + ordinary())
    assert (home.path / "sent").read_text().count("team@example.org") == 1
    assert len(home.paths()) == 3
