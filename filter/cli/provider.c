#include "provider.h"

#include <string.h>
#include <strings.h>

#include "gitbox/base/names.h"

static const char bridge_host[] = "127.0.0.1";

static const struct provider providers[] = {
    {.host = "imap.gmail.com",
     .domains = {"gmail.com", "googlemail.com"},
     .secret = "Gmail wants an app password, not the account's own. You can make one once 2-Step "
               "Verification is on. For OAuth instead, set auth = \"xoauth2\"."},
    {.host = "outlook.office365.com",
     .domains = {"outlook.com", "hotmail.com", "hotmail.co.uk", "live.com", "msn.com",
                 "*.onmicrosoft.com"},
     .secret = "Microsoft takes no password, only an OAuth token. `oama access ADDRESS` and "
               "mutt_oauth2.py "
               "each print one, and renew it.",
     .settings = {"auth = \"xoauth2\";"},
     .drops_keywords = true},
    {.host = "imap.mail.me.com",
     .domains = {"icloud.com", "me.com", "mac.com"},
     .secret = "iCloud wants an app-specific password, not the account's own."},
    {.host = "imap.mail.yahoo.com",
     .domains = {"yahoo.com", "yahoo.co.uk", "yahoo.de", "yahoo.fr", "ymail.com", "rocketmail.com"},
     .secret = "Yahoo wants an app password, not the account's own."},
    {.host = "imap.fastmail.com",
     .domains = {"fastmail.com", "fastmail.fm"},
     .secret = "Fastmail wants an app password with access to IMAP, not the account's own."},
    {.host = "imap.mailbox.org",
     .domains = {"mailbox.org"},
     .secret =
         "mailbox.org takes the account's password or, with a second factor, an app password."},
    {.host = bridge_host,
     .domains = {"proton.me", "protonmail.com", "protonmail.ch", "pm.me"},
     .secret =
         "Proton needs its Bridge running, and wants the password that Bridge shows, not the "
         "account's own. Export Bridge's TLS certificate to ~/.config/gitbox-filter/bridge.pem.",
     .settings = {"port = 1143;", "security = \"starttls\";",
                  "ca_file = \"~/.config/gitbox-filter/bridge.pem\";"},
     .parent = "Folders/",
     .drops_keywords = true},
};

static const struct provider plain = {
    .secret = "Most servers want the account's password, or an app password if it has a second "
              "factor. For OAuth, set auth = \"xoauth2\"."};

static const struct provider *provider_of(const char *address)
{
    const char *at = strrchr(address, '@');
    for (size_t i = 0; at && i < COUNT_OF(providers); i++)
        for (const char *const *domain = providers[i].domains; *domain; domain++)
            if (name_matches(*domain, at + 1))
                return &providers[i];
    return NULL;
}

const struct provider *provider_find(const char *address, const char *host)
{
    const struct provider *by_address = provider_of(address);
    if (!host)
        return by_address;
    /* Any server may be on this machine, so that alone does not make it Bridge. */
    for (const struct provider *each = providers; each < providers + COUNT_OF(providers); each++)
        if (strcasecmp(each->host, host) == 0 && (each->host != bridge_host || each == by_address))
            return each;
    return &plain;
}
