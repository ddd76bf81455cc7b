"""The fields that receivers put on top of a message. Each receiver is a function of a Sender, and
returns whole lines: `gmail(LIST)` is real list mail at Gmail; `gmail(STRANGER)` is a stranger's."""
from typing import NamedTuple

DATE = "Wed, 19 Feb 2025 21:21:00 +0000"


class Sender(NamedTuple):
    envelope: str
    client: str  # as looked up
    address: str
    helo: str
    spf: str = "pass"
    signer: str = ""
    fields: str = ""  # that the message has already

    @property
    def domain(self):
        return self.envelope.rpartition("@")[2]

    @property
    def quoted(self):
        return f'"{self.envelope}"' if "=" in self.envelope else self.envelope

    @property
    def dkim(self):
        return f"dkim=pass header.d={self.signer}" if self.signer else "dkim=none"


def results(text):
    return f"Authentication-Results: {text}\n"


def return_path(sender):
    return f"Return-Path: <{sender.envelope}>\n"


def received(sender, server="mx.example.org"):
    return (f"Received: from {sender.helo} ({sender.client} [{sender.address}])\n"
            f"\tby {server} (Postfix) with ESMTPS id 4F2A1; {DATE}\n")


APACHES_FIELDS = (
    "Received: from mail.apache.org (mailroute1.apache.org [192.0.2.11])\n"
    f"\tby mxout1.apache.org (ASF Mail Server) with SMTP id 77B0; {DATE}\n"
    f"Received: (qmail 101 invoked by uid 500); {DATE}\n"
    + results("spamproc1.apache.org; spf=pass smtp.mailfrom=git@apache.org"))

LIST = Sender("dev-return-7-ann=example.org@demo.apache.org", "mxout1.apache.org", "192.0.2.10",
              "mxout1.apache.org", fields=APACHES_FIELDS)
GITHUB = Sender("noreply@github.com", "out-1.smtp.github.com", "192.0.2.20",
                "out-1.smtp.github.com", signer="github.com")
STRANGER = Sender("someone@stranger.example", "host.stranger.example", "203.0.113.5",
                  "host.stranger.example")


def forger(server="mx.example.org"):
    """A stranger who claims all that a sender can: the list's envelope and HELO name, a pass in
    the name of `server`, and the list's Received fields."""
    return STRANGER._replace(
        envelope=LIST.envelope, helo=LIST.helo, spf="fail",
        fields=results(f"{server}; dkim=pass header.d=apache.org")
        + results(f"{server}; spf=pass smtp.mailfrom=demo.apache.org")
        + received(LIST, server) + APACHES_FIELDS)


def forwarded(sender, rewrites=True):
    """The same mail as alumni.example passes it on, with its own envelope or with the old one."""
    local = sender.envelope.partition("@")[0]
    return Sender(
        f"SRS0=ab=cd={sender.domain}={local}@alumni.example" if rewrites else sender.envelope,
        "out.alumni.example", "198.51.100.7", "out.alumni.example",
        spf="pass" if rewrites else "softfail", signer=sender.signer,
        fields=results(f"mx.alumni.example; spf={sender.spf} smtp.mailfrom={sender.domain}")
        + received(sender, "mx.alumni.example") + sender.fields)


def postfix(sender):
    return return_path(sender) + received(sender) + sender.fields


def opendkim(sender):
    own = results(f"mx.example.org;\n\t{sender.dkim}") if sender.signer else ""
    return return_path(sender) + own + received(sender) + sender.fields


def rspamd(sender):
    return (return_path(sender) + received(sender)
            + results(f"mx.example.org;\n\t{sender.dkim};\n\tspf={sender.spf} (mx.example.org: "
                      f"domain of {sender.quoted}) smtp.mailfrom={sender.quoted}")
            + sender.fields)


def gmail(sender):
    dkim = f"dkim=pass header.i=@{sender.signer} header.s=a;\n       " if sender.signer else ""
    why = f"(google.com: domain of {sender.envelope}) "
    return (f"Received: by 2002:a05:6000:1:b0:1:2:3 with SMTP id a1; {DATE}\n"
            + return_path(sender)
            + f"Received: from {sender.helo} ({sender.client}. [{sender.address}])\n"
            f"        by mx.google.com with ESMTPS id b2; {DATE}\n"
            f"Received-SPF: {sender.spf} {why}client-ip={sender.address};\n"
            + results(f"mx.google.com;\n       {dkim}spf={sender.spf} {why}"
                      f"smtp.mailfrom={sender.quoted}")
            + sender.fields)


def microsoft(sender):
    return ("Received: from AM1.eurprd01.prod.outlook.com (2001:db8:20b::7) by\n"
            f" DB2.eurprd01.prod.outlook.com with HTTPS; {DATE}\n"
            "Received: from AM3.eurprd05.prod.outlook.com (2001:db8:20b::9) by\n"
            f" AS4.outlook.office365.com (2001:db8:20b::8) with Microsoft SMTP Server; {DATE}\n"
            + results(f"spf={sender.spf} (sender IP is {sender.address})\n"
                      f" smtp.mailfrom={sender.domain}; {sender.dkim};dmarc=none action=none")
            + f"Received: from {sender.helo} ({sender.address}) by\n"
            f" AM3.mail.protection.outlook.com (10.167.16.5) with Microsoft SMTP Server; {DATE}\n"
            + sender.fields + return_path(sender))


def fastmail(sender):
    server = "mx3.messagingengine.com"
    return (return_path(sender)
            + f"Received: from mx3 ([10.202.2.202]) by compute1.internal (LMTPProxy); {DATE}\n"
            + results(f"{server};\n    x-ptr=pass smtp.helo={sender.helo}")
            + results(f"{server};\n    bimi=skipped (DMARC did not pass)")
            + results(f"{server};\n    arc=none (no signatures found)")
            + "X-ME-VSCategory: clean\n"
            + results(f"{server};\n    {sender.dkim};\n    spf={sender.spf}\n"
                      f"      smtp.mailfrom={sender.quoted} smtp.helo={sender.helo}")
            + received(sender, server) + sender.fields)


def icloud(sender):
    return (return_path(sender) + received(sender, "p00-icloudmta-smtpin-1")
            + results('bimi.icloud.com; bimi=skipped reason="insufficient dmarc"')
            + results("dmarc.icloud.com; dmarc=none")
            + "X-DMARC-Info: pass=none\n"
            + results(f"dkim-verifier.icloud.com; {sender.dkim}")
            + results(f"spf.icloud.com; spf={sender.spf} smtp.mailfrom={sender.envelope}")
            + sender.fields)


RECEIVERS = [gmail, microsoft, fastmail, icloud, rspamd, opendkim, postfix]
