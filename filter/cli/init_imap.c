/* The part of `init` that sets up a server's mailbox. It connects to nothing. */
#include "cli.h"

#include <ctype.h>
#include <string.h>

#include "gitbox/mail/scan.h"
#include "init.h"
#include "provider.h"

static const struct provider *provider_for(const struct invocation *call)
{
    return provider_find(call->option[OPT_IMAP], call->option[OPT_HOST]);
}

static const char *problem_with_options(const struct invocation *call)
{
    static const enum option_id written[] = {OPT_IMAP, OPT_HOST, OPT_CA_FILE, OPT_PASSWORD_COMMAND};
    const char *const *option = call->option;
    if (!option[OPT_IMAP])
        return option[OPT_HOST] || option[OPT_PORT] || option[OPT_CA_FILE] ||
                       option[OPT_PASSWORD_COMMAND]
                   ? "give your address too, as in --imap you@example.org"
                   : NULL;
    if (option[OPT_AGENT] || option[OPT_MAILDIR])
        return "--imap works on the server, so it takes neither --agent nor --maildir";
    for (size_t i = 0; i < COUNT_OF(written); i++)
        if (option[written[i]] && !text_is_line(span_of(option[written[i]])))
            return "--imap, --host, --ca-file and --password-command each take one line of text";
    if (option[OPT_PORT] && (!scan_is_all(span_of(option[OPT_PORT]), isdigit) ||
                             strlen(option[OPT_PORT]) > strlen("65535")))
        return "--port takes a number from 1 to 65535";
    if (!provider_for(call))
        return "this address does not tell its server; add --host, as in --host imap.example.org";
    if (!option[OPT_PASSWORD_COMMAND])
        return arena_printf(call->arena,
                            "give a command that prints the secret, as in --password-command "
                            "'pass show mail'. %s",
                            provider_for(call)->secret);
    return NULL;
}

bool init_imap_is_valid(const struct invocation *call)
{
    const char *problem = problem_with_options(call);
    if (problem)
        cli_usage_error(call, "%s", problem);
    return !problem;
}

static const char *host_for(const struct invocation *call)
{
    const char *known = provider_for(call)->host;
    return known ? known : call->option[OPT_HOST];
}

/* Named after the account, so that it is shared with no Maildir and no other server. */
const char *init_imap_ledger(const struct invocation *call)
{
    struct arena *arena = call->arena;
    const char *user = call->option[OPT_IMAP], *host = host_for(call);
    char *name = text_token(arena, span_of(arena_printf(arena, "%s_%s.db", user, host)));
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '_';
    return cli_default_ledger(call, name);
}

/* The lines that say how to connect: the provider's, unless an option overrules them. */
static void add_connection(const struct invocation *call, struct buf *text)
{
    static const char *const hints[] = {
        "# port = 993;  security = \"tls\";  # or 143 and \"starttls\"",
        "# ca_file = \"~/authority.pem\";    # instead of the system's authorities", NULL};
    struct arena *arena = call->arena;
    const struct provider *provider = provider_for(call);
    const char *port = call->option[OPT_PORT], *ca_file = cli_option_path(call, OPT_CA_FILE);
    for (const char *const *line = provider->host ? provider->settings : hints; *line; line++)
        if (!(port && strstr(*line, "port = ")) && !(ca_file && strstr(*line, "ca_file = ")))
            buf_add_string(text, arena_printf(arena, "  %s\n", *line));
    if (port)
        buf_add_string(text, arena_printf(arena, "  port = %s;\n", port));
    if (port && strcmp(port, "143") == 0 && !strstr(buf_string(text), "\n  security = "))
        buf_add_string(text, "  security = \"starttls\";\n");
    buf_add_string(text, init_path_setting(arena, "  ca_file", ca_file));
}

const char *init_imap_group(const struct invocation *call, const struct names *watched)
{
    struct arena *arena = call->arena;
    struct buf text = {.arena = arena};
    buf_add_string(
        &text,
        arena_printf(arena, "imap = {\n  host = %s;\n  user = %s;\n  password_command = %s;\n",
                     init_quoted(arena, host_for(call)), init_quoted(arena, call->option[OPT_IMAP]),
                     init_quoted(arena, call->option[OPT_PASSWORD_COMMAND])));
    add_connection(call, &text);
    return arena_printf(arena, "%s  watch = %s; # where new mail arrives\n};\n", buf_string(&text),
                        init_list(arena, watched));
}

const char *init_imap_adapt(const struct invocation *call, const char *line)
{
    static const char folder[] = "\"GitBox/";
    const struct provider *provider = provider_for(call);
    struct span rest = span_of(line);
    if (span_starts(rest, "keywords = "))
        return provider->drops_keywords ? "keywords = false;         # this server keeps no tags"
                                        : "keywords = true;          # show tags in mail clients";
    struct buf out = {.arena = call->arena};
    for (const char *at; provider->parent && (at = span_find(rest, folder));) {
        buf_add(&out, span_between(rest.data, at + 1));
        buf_add_string(&out, provider->parent);
        rest = span_of(at + 1);
    }
    buf_add(&out, rest);
    return buf_string(&out);
}

void init_imap_advise(const struct invocation *call)
{
    print_wrapped(
        arena_printf(call->arena,
                     "%s Your password command must print the secret as its first line. Nothing "
                     "has been tried yet: `gitbox-filter check` logs in, and says what "
                     "the server can do.",
                     provider_for(call)->secret),
        0);
}
