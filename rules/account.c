/* The `imap` group of the configuration. */
#include "schema.h"

#include <ctype.h>
#include <string.h>

#include "template.h"

enum { TLS_PORT = 993, STARTTLS_PORT = 143, MAX_PORT = 65535 };

static const char *const security_names[] = {"tls", "starttls", NULL};
static const char *const auth_names[] = {"password", "xoauth2", NULL};

static const char always_encrypted[] =
    "there is no plain text; write security = \"tls\" or \"starttls\"";

const struct key imap_keys[] = {
    {.name = "host", .type = VALUE_TEXT},
    {.name = "user", .type = VALUE_TEXT},
    {.name = "password_command", .type = VALUE_TEXT},
    {.name = "port", .type = VALUE_NUMBER},
    {.name = "security", .type = VALUE_TEXT}, /* a choice, but a wrong one deserves a reason */
    {.name = "auth", .type = VALUE_CHOICE, .choices = auth_names},
    {.name = "ca_file", .type = VALUE_TEXT},
    {.name = "watch", .type = VALUE_TEXT, .count = ONE_OR_MORE},
    {0},
};

const char *account_why_no_key(const char *name)
{
    static const struct {
        const char *names[8], *why;
    } absent[] = {
        {.names = {"password", "pass", "token"},
         .why = "no secret is stored; give a `password_command` that prints it"},
        {.names = {"ssl", "tls", "starttls", "plain", "plaintext"}, .why = always_encrypted},
        {.names = {"verify", "insecure", "no_verify", "ssl_verify"},
         .why = "the certificate is always verified; name your own authority's in `ca_file`"},
    };
    for (size_t i = 0; i < COUNT_OF(absent); i++)
        if (name_index(absent[i].names, name) >= 0)
            return absent[i].why;
    return NULL;
}

static const char *read_required(struct loader *loader, const struct value *imap, const char *name)
{
    const struct entry *entry = group_entry(&imap->group, name);
    const char *text = group_text(&imap->group, name, "");
    if (!entry->key)
        loader_error(loader, imap->line, "`imap` needs `%s`", name);
    else if (entry->values.count && !*text)
        loader_error(loader, entry->line, "`%s` must not be empty", name);
    return text;
}

static int is_host_byte(int c)
{
    return isalnum(c) || (c && strchr("-._:%", c));
}

static const char *read_host(struct loader *loader, const struct value *imap)
{
    const char *host = read_required(loader, imap, "host");
    struct span odd = span_of(host);
    span_take_while(&odd, is_host_byte);
    /* An IPv6 address has several colons; a single one comes before a port. */
    if (odd.len || span_count(span_of(host), ':') == 1)
        loader_error(loader, group_entry(&imap->group, "host")->line,
                     "`host` must be only a name or an address, as \"imap.example.org\"; `port` "
                     "and `security` are settings of their own");
    return host;
}

static enum imap_security read_security(struct loader *loader, const struct group *group)
{
    const char *name = group_text(group, "security", security_names[SECURITY_TLS]);
    int security = name_index(security_names, name);
    if (security < 0)
        loader_error(loader, group_entry(group, "security")->line,
                     "`security` cannot be \"%s\": %s", name, always_encrypted);
    return security < 0 ? SECURITY_TLS : (enum imap_security)security;
}

static int read_port(struct loader *loader, const struct group *group, enum imap_security security)
{
    int64_t port = group_number(group, "port", security == SECURITY_TLS ? TLS_PORT : STARTTLS_PORT);
    if (port < 1 || port > MAX_PORT)
        loader_error(loader, group_entry(group, "port")->line, "`port` must be from 1 to %d",
                     MAX_PORT);
    return (int)port;
}

static struct names read_watched(struct loader *loader, const struct group *group)
{
    struct names folders = group_names(loader->arena, group, "watch");
    ARRAY_EACH (name, &folders) {
        const char *problem =
            template_has_variables(*name) ? "takes no variables" : folder_check(*name);
        if (problem)
            loader_error(loader, group_entry(group, "watch")->line, "`watch`: \"%s\" %s", *name,
                         problem);
    }
    if (folders.count == 0)
        names_add(loader->arena, &folders, "INBOX");
    return folders;
}

void account_read(struct loader *loader, const struct value *imap)
{
    const struct group *group = &imap->group;
    struct imap_account *account = arena_alloc(loader->arena, sizeof *account);
    account->host = read_host(loader, imap);
    account->user = read_required(loader, imap, "user");
    account->password_command = read_required(loader, imap, "password_command");
    account->security = read_security(loader, group);
    account->port = read_port(loader, group, account->security);
    account->auth = (enum imap_auth)group_number(group, "auth", AUTH_PASSWORD);
    account->ca_file = group_path(loader, group, "ca_file", NULL);
    loader->config->imap = account;
    loader->config->watched = read_watched(loader, group);
}
