"""What gateways and list servers do to mail. Each function takes a message and returns another."""
import base64
import email
import html
import itertools
import re
from email.utils import formataddr, parseaddr
from urllib.parse import quote

_serial = itertools.count(1)
LINK = re.compile(r"https?://[^\s<>\"]*[^\s<>\".,)\]]")
LIST = "team@lists.example.org"


def with_text(mail, change, kind="plain"):
    """The mail with one part: its plain text, changed."""
    parsed = email.message_from_bytes(mail)
    part = next(part for part in parsed.walk() if part.get_content_type() == "text/plain")
    text = part.get_payload(decode=True).decode(part.get_content_charset() or "utf-8")
    head = re.sub(rb"(?im)^Content-(Type|Transfer-Encoding):.*\n([ \t].*\n)*", b"",
                  mail.split(b"\n\n", 1)[0] + b"\n")
    return head + f"Content-Type: text/{kind}; charset=utf-8\n\n{change(text)}".encode()


def with_field(mail, name, change):
    head, body = mail.split(b"\n\n", 1)
    head = re.sub(rf"(?im)^{name}: (.*(?:\n[ \t].*)*)",
                  lambda found: change(found[1].replace("\n", "")), head.decode(), count=1)
    return head.encode() + b"\n\n" + body


def wrapping(wrap):
    return lambda mail: with_text(
        mail, lambda text: LINK.sub(lambda found: wrap(found[0], next(_serial)), text))


def safe_link(url, key):
    return (f"https://nam{key % 9}.safelinks.protection.outlook.com/?url={quote(url, safe='')}"
            f"&data=05%7C02%7Cme%40example.org%7C{key}&sdata=x{key}%2F%3D&reserved=0")


def proofpoint_1(url, key):
    return (f"https://urldefense.proofpoint.com/v1/url?u={quote(url, safe=':/')}"
            f"&k=a%3D%3D%0A&r=b%0A&m={key}%0A&s={key:x}")


def proofpoint_2(url, key):
    target = quote(url).replace("-", "%2D").replace("_", "%5F").replace("%", "-").replace("/", "_")
    return f"https://urldefense.proofpoint.com/v2/url?u={target}&d=Dw&c=a-b&r=_c&m={key}&s=d&e="


def proofpoint_3(url, key):
    digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
    special = re.compile(r"[^A-Za-z0-9:/?&=._-]{1,16}")
    removed = base64.urlsafe_b64encode("".join(special.findall(url)).encode()).decode().rstrip("=")

    def stars(found):
        size = len(found[0].encode())
        return "*" if size == 1 else "**" + digits[size - 2]
    return f"https://urldefense.com/v3/__{special.sub(stars, url)}__;{removed}!!Ab_c!d-{key}$"


def warning(words):
    return lambda mail: with_text(mail, lambda text: words + text)


def warning_part(mail):
    return with_text(mail, lambda text: f"--b\n\n[EXTERNAL]\n--b\n\n{text}\n--b--\n").replace(
        b"text/plain; charset=utf-8", b"multipart/mixed; boundary=b", 1)


def tagged(pattern):
    return lambda mail: with_field(mail, "Subject", lambda old: "Subject: " + pattern.format(old))


def relayed(pattern):
    """`pattern` gives the fields that take the place of From."""
    def fields(old):
        name, address = parseaddr(old)
        return pattern.format(old=formataddr((name, address)), name=name, address=address,
                              list=LIST, local=address.replace("@", "="))
    return lambda mail: with_field(mail, "From", fields)


def signed(mail):
    return with_text(mail, lambda text: text + "\n-- \nTeam mailing list -- " + LIST + "\n")


def html_only(mail):
    def page(text):
        lines = html.escape(text).replace("  ", "&nbsp; ").replace("\n", "<br>\n")
        lines = re.sub(r"URL: (\S+)<br>", r'URL: <a href="\1">\n\1</a><br>', lines)
        return f"<html><head><style>p {{}}</style></head>\n<body>\n<div>{lines}</div></body></html>"
    return with_text(mail, page, "html")


def html_preformatted(mail):
    return with_text(mail, lambda text: "<p>[EXTERNAL]<br></p>\n<!-- a > b -->\n"
                     f"<pre>{html.escape(text)}</pre>\n", "html")


def html_from_outlook(mail):
    def page(text):
        lines = html.escape(text).replace(" ", "&#160;").split("\n")
        return "".join(f"<p class=MsoNormal>{line or '&nbsp;'}<o:p></o:p></p>\n" for line in lines)
    return with_text(mail, page, "html")


def then(*steps):
    def rewrite(mail):
        for step in steps:
            mail = step(mail)
        return mail
    return rewrite


REWRITES = {
    "safe links": wrapping(safe_link),
    "proofpoint 1": wrapping(proofpoint_1),
    "proofpoint 2": wrapping(proofpoint_2),
    "proofpoint 3": wrapping(proofpoint_3),
    "two wrappers": then(wrapping(proofpoint_3), wrapping(safe_link)),
    "one line": warning("CAUTION: This email is from an external sender.\n"),
    "wrapped lines": warning(
        "WARNING: This message originated outside the organisation. Think before you\n"
        "follow a link, and make sure that you know who it is that has really\n"
        "written.\n\n" + "_" * 32 + "\n\n"),
    "two warnings": warning(
        "[You don't often get email from a@example.org. Learn why at https://aka.ms/Learn ]\n\n"
        "*** EXTERNAL EMAIL ***\n\n"),
    "box": warning(f"!{'-' * 60}|\n  This Message Is From an External Sender\n|{'-' * 60}!\n\n"),
    "marked": warning("A preview\nZjQcmQRYFpfptBannerStart\nMind!\nZjQcmQRYFpfptBannerEnd\n\n"),
    "warning part": warning_part,
    "tag": tagged("[EXTERNAL] {}"),
    "tags": tagged("EXT: ***SPAM*** {}"),
    "last tag": tagged("{} [External Sender]"),
    "mailman": relayed('From: "{name} via Team" <{list}>\nReply-To: dev@example.org, {old}'),
    "mailman cc": relayed(
        'From: "{name} via Team" <{list}>\nReply-To: {list}\nCc: {old}, "A, B" <a@example.org>'),
    "google groups": relayed('From: "\'{name}\' via Team" <{list}>\nX-Original-From: {old}'),
    "ezmlm": relayed('From: "{name}" <{address}.INVALID>'),
    "groups.io": relayed('From: "{name} via groups.io" <{local}@groups.io>'),
}
REWRITES["all"] = then(signed, *(REWRITES[name] for name in
                                 ["two warnings", "safe links", "tag", "mailman"]))
