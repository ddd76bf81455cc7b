"""`trust`, on the fields that real receivers write."""
import pytest

from support import routes as r
from support.mails import comment

EXAMPLE = r'''
trust = (
  { Authentication-Results =
      "^mx\\.example\\.org;([^\"(]|(\"[^\"\\\\]*\"|\\([^()\\\\]*\\)))*(?<=;)"
      "\\s*spf=pass\\s+(?2)?\\s*smtp\\.mailfrom="
      "(\"?)([\\w.=+-]+@)?([\\w-]+\\.)*apache\\.org\\3(;|\\s|$)"; }
);
'''
SERVERS = [(r.gmail, "mx.google.com"), (r.fastmail, "mx3.messagingengine.com"),
           (r.icloud, "spf.icloud.com"), (r.rspamd, "mx.example.org")]


def is_notice(home, fields):
    return bool(home.filter(comment("x", headers=fields)))


@pytest.mark.parametrize("receiver, server", SERVERS)
def test_the_receivers_own_fields_count(home, receiver, server):
    home.configure(EXAMPLE.replace(r"mx\\.example\\.org", server))
    assert is_notice(home, receiver(r.LIST))
    for sender in r.STRANGER, r.forger(server), r.forwarded(r.LIST):
        assert not is_notice(home, receiver(sender))


def test_apaches_own_field_does_not_count(home):
    home.configure('trust = ({ Authentication-Results = "spf=pass"; });')
    assert not is_notice(home, r.postfix(r.LIST))
    assert is_notice(home, r.microsoft(r.LIST))


@pytest.mark.parametrize("results", [
    "spf=pass smtp.mailfrom==?utf-8?q?x=40apache=2Eorg=3B?=@stranger.example",
    'spf=pass smtp.mailfrom="apache.org"@stranger.example',
    'spf=pass smtp.mailfrom="x@apache.org "@stranger.example',
    'spf=fail smtp.mailfrom="; spf=pass smtp.mailfrom=apache.org "@stranger.example',
    r'spf=fail smtp.mailfrom="\"; spf=pass smtp.mailfrom=apache.org "@stranger.example',
    "spf=fail (a (b); spf=pass smtp.mailfrom=apache.org ) smtp.mailfrom=stranger.example",
    r"spf=fail (\); spf=pass smtp.mailfrom=apache.org ) smtp.mailfrom=stranger.example",
    "spf=pass smtp.mailfrom=x@notapache.org", "spf=pass smtp.mailfrom=apache.org@stranger.example",
    "spf=pass smtp.mailfrom=x@apache.org.stranger.example",
    "spf=pass smtp.mailfrom=x@stranger.example; dkim=fail smtp.mailfrom=apache.org"])
def test_a_senders_words_are_no_pass(home, results):
    home.configure(EXAMPLE)
    assert not is_notice(home, r.results(f"mx.example.org; {results}"))


def test_a_field_is_unfolded_but_neither_decoded_nor_cut(home):
    home.configure('trust = ({ X-Way = "^a b+$"; });')
    assert is_notice(home, "X-Way: a\r\n\tb\n")
    assert not is_notice(home, "X-Way: =?utf-8?q?a_b?=\n")
    assert not is_notice(home, f"X-Way: a {'b' * 9000}c\n")
