"""The site's file is the configuration of a user who has none."""
import re

import pytest

from support.home import FOLDED, SOURCE, Home, added_headers
from support.hosts import PATH
from support.mails import comment, opened
from support.site import SITE, Site

SETTINGS = 'folder = "Site";'


@pytest.fixture
def site(new_home, home):
    site = Site(new_home().path)
    site.configure(SETTINGS)
    site.admit(home)
    return site


def test_it_serves_until_the_user_has_a_file(site, home):
    mails = opened(), opened(number=8)
    home.deliver(mails[0])
    assert home.text("check").startswith(f"{SITE}: 0 rules") and home.json("check")["file"] == SITE
    home.configure("")
    home.deliver(mails[1])
    assert [home.find(mail).dir for mail in mails] == [".Site", ".GitBox.kite"]
    assert home.json("check")["file"] == str(home.config)


def test_without_either_the_defaults_apply(site, home):
    site.path.unlink()
    assert f"{home.config} does not exist" in home.text("check")
    assert SITE not in home.text("init", "--me", "alice")


def test_init_says_what_its_file_replaces(site, home):
    assert f"instead of {SITE}" in home.text("init", "--me", "alice")
    assert home.config.exists() and site.path.read_text() == SETTINGS


def test_it_stands_in_for_no_file_that_is_named_or_unreadable(site, home):
    assert "No such file" in home.run("check", "-c", home.path / "typo", status=78).err
    home.config.parent.mkdir(parents=True)
    home.config.symlink_to(home.config)
    assert f"{home.config}: " in home.run("check", status=78).err


@pytest.mark.parametrize("options", [[], ["-c", SITE]])
def test_the_threads_file_is_the_users_own(site, home, new_home, options):
    other = site.admit(new_home())
    home.run("mute", "kite#7", *options)
    assert (home.config.parent / "threads").read_text() == "mute apache/kite#7\n"
    for user in home, other:
        user.deliver(opened())
    assert [user.stored()[0].dir for user in (home, other)] == [FOLDED, ".Site"]
    home.run("init", "--me", "alice")
    assert [thread["thread"] for thread in home.json("mute", "--list")] == ["apache/kite#7"]


def test_a_tilde_is_each_users_home(site, home, new_home):
    site.configure('maildir = "~/Mail"; ledger = "~/state/l.db";')
    for user in home, site.admit(new_home()):
        user.deliver(opened())
        assert len(list(user.path.glob("Mail/.GitBox.kite/new/*"))) == 1
        assert (user.path / "state/l.db").exists()


@pytest.mark.parametrize("setting", ["ledger", "maildir"])
@pytest.mark.parametrize("path", ["relative", "{}/shared"])
def test_users_cannot_be_given_one_ledger_or_maildir(site, home, setting, path):
    site.configure(f'{setting} = "{path.format(site.path.parent)}";')
    for options in [], ["-c", SITE]:
        assert "~/" in home.run("check", *options, status=78).err
    assert list(added_headers(home.run("filter", input=opened()).stdout)) == ["Warning"]
    assert list(site.path.parent.iterdir()) == [site.path]


@pytest.mark.parametrize("command, status", [
    ("filter", 0), ("deliver", 75), ("deliver --notices-only", 75),
    ("deliver --maildir ~/Maildir", 0), ("sweep", 78), ("mute kite#7", 78), ("check", 78)])
def test_a_broken_one_fails_as_the_users_would(site, home, new_home, command, status):
    user, mail = new_home(), comment("x")
    user.configure("folder = ")
    site.configure("folder = ")
    theirs, ours = (each.run(*command.split(), input=mail, status=status) for each in (user, home))
    assert ours.err == theirs.err.replace(str(user.config), SITE) and f"{SITE}:1:" in ours.err
    assert ours.stdout.decode() == theirs.stdout.decode().replace(str(user.config), SITE)
    assert [(s.dir, s.mail) for s in home.stored()] == [(s.dir, s.mail) for s in user.stored()]


def test_status_sends_the_user_to_init(site, home):
    assert "init --me" in home.run("status").err


def test_users_can_read_the_sites_file_that_init_writes(site, home):
    """An empty /etc stands in for the machine's."""
    script = 'mount -n -t tmpfs etc /etc && "$@" && stat -c %a ' + SITE
    under = ["env", f"PATH={PATH}", "unshare", "--map-root-user", "-m", "sh", "-c", script, "sh"]
    output = Home(home.path).text("init", "--preset", "archiver", "-c", SITE, under=under)
    assert output.endswith("\n644\n") and "add -c" not in output


def test_the_manuals_example(site, home):
    (example,) = re.findall(r"(?ms)^```conf\n(.*?)^```", (SOURCE / "docs/hosts.md").read_text())
    site.configure(example)
    report = home.json("check")
    assert (report["file"], report["rules"], report["warnings"]) == (SITE, 1, [])
