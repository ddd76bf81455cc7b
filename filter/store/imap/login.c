#include "client.h"
#include "gitbox/base/text.h"

enum { LOGOUT_WAIT_MS = 500, COMMAND_WORDS = 64 };

/* What is made from the secret. Each has all its room from the start, so that growing leaves no
 * copy behind. */
struct credentials {
    struct buf plain, encoded, command, literal;
};

void login_prepare(struct client *client, const struct imap_account *account)
{
    *client = (struct client){.health = {.host = account->host},
                              .channel = {.health = &client->health, .fd = -1}};
    client_forget(client);
}

static bool learn_capabilities(struct client *client)
{
    if (!client_can(client, CAPABILITIES_KNOWN))
        client_ask(client, NULL, "CAPABILITY");
    return (health_ok(&client->health) && client_can(client, CAPABILITIES_KNOWN)) ||
           health_lose(&client->health, TROUBLE_PROTOCOL,
                       "the server does not say what it can do; tell its administrator");
}

enum greeting { GREETING_NONE, GREETING_OK, GREETING_PREAUTH };

static void take_greeting(void *context, struct response *response)
{
    enum greeting *greeting = context;
    if (response_is(response, "OK"))
        *greeting = GREETING_OK;
    if (response_is(response, "PREAUTH"))
        *greeting = GREETING_PREAUTH;
}

static bool start_tls(struct client *client, const struct imap_account *account,
                      enum greeting greeting)
{
    if (greeting == GREETING_PREAUTH || client_ask(client, NULL, "STARTTLS") != ANSWER_OK)
        return health_lose(&client->health, TROUBLE_CERTIFICATE,
                           "the server does not allow STARTTLS, and nothing is sent in plain "
                           "text; try security = \"tls\"");
    client->capabilities = client->message_limit = 0;
    client->view = (struct view){0};
    return channel_secure(&client->channel, account);
}

static void add_base64(struct buf *out, const struct buf *bytes)
{
    gnutls_datum_t plain = {.data = (unsigned char *)bytes->data, .size = (unsigned)bytes->len};
    gnutls_datum_t encoded;
    if (gnutls_base64_encode2(&plain, &encoded) < 0)
        out_of_memory();
    buf_add(out, (struct span){.data = (const char *)encoded.data, .len = encoded.size});
    secret_wipe(encoded.data, encoded.size);
    gnutls_free(encoded.data);
}

/* This and login_command() put the first line in `parts->command`, and return the others. */
static struct names sasl_command(const struct client *client, const struct imap_account *account,
                                 const char *secret, struct credentials *parts)
{
    bool is_token = account->auth == AUTH_XOAUTH2;
    const struct span nul = {.data = "", .len = 1};
    buf_add(&parts->plain, is_token ? span_of("user=") : nul);
    buf_add_string(&parts->plain, account->user);
    buf_add(&parts->plain, is_token ? span_of("\1auth=Bearer ") : nul);
    buf_add_string(&parts->plain, secret);
    buf_add_string(&parts->plain, is_token ? "\1\1" : "");
    add_base64(&parts->encoded, &parts->plain);

    struct arena *arena = parts->command.arena;
    struct names more = {0};
    buf_add_string(&parts->command, is_token ? "AUTHENTICATE XOAUTH2" : "AUTHENTICATE PLAIN");
    if (client_can(client, CAN_SASL_IR) && parts->encoded.len + COMMAND_WORDS < IMAP_MAX_COMMAND) {
        buf_add_byte(&parts->command, ' ');
        buf_add(&parts->command, buf_span(&parts->encoded));
    } else {
        names_add(arena, &more, buf_string(&parts->encoded));
    }
    names_add(arena, &more, ""); /* a refusal can come as a challenge, which wants an empty line */
    return more;
}

static bool is_ascii(const char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text >= 0x80)
            return false;
    return true;
}

/* Adds a string to `line`. A literal ends that line; the result is the one to go on with. */
static struct buf *add_argument(struct buf *line, struct buf *next, const char *text)
{
    buf_add_byte(line, ' ');
    if (is_ascii(text) && strlen(text) < IMAP_MAX_NAME && imap_quote(line, span_of(text)))
        return line;
    buf_add_string(line, arena_printf(line->arena, "{%zu}", strlen(text)));
    buf_add_string(next, text);
    return next;
}

static struct names login_command(const char *user, const char *secret, struct credentials *parts)
{
    struct names more = {0};
    buf_add_string(&parts->command, "LOGIN");
    add_argument(add_argument(&parts->command, &parts->plain, user), &parts->literal, secret);
    if (parts->plain.len)
        names_add(parts->plain.arena, &more, buf_string(&parts->plain));
    if (parts->literal.len)
        names_add(parts->plain.arena, &more, buf_string(&parts->literal));
    return more;
}

static enum answer present(struct client *client, const struct imap_account *account,
                           const char *secret, bool by_sasl)
{
    struct arena arena = {0};
    const struct buf empty = {.arena = &arena};
    struct credentials parts = {
        .plain = empty, .encoded = empty, .command = empty, .literal = empty};
    struct buf *const all[] = {&parts.plain, &parts.encoded, &parts.command, &parts.literal};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buf_reserve(all[i], 2 * (strlen(account->user) + strlen(secret) + COMMAND_WORDS));
    struct names more = by_sasl ? sasl_command(client, account, secret, &parts)
                                : login_command(account->user, secret, &parts);
    if (!parts.encoded.len)
        imap_quote(&parts.encoded, span_of(secret));
    client->secrets =
        (struct names){.items = (const char *[]){secret, buf_string(&parts.encoded)}, .count = 2};
    client->capabilities = 0; /* they change with the login */
    enum answer answer = client_begin(client, buf_string(&parts.command));
    for (size_t i = 0; i < more.count && answer == ANSWER_CONTINUE; i++)
        answer = client_continue(client, more.items[i]);
    client->secrets = (struct names){0};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        secret_wipe(all[i]->data, all[i]->capacity);
    arena_free(&arena);
    return client_finish(client, answer);
}

/* Exchange offers PLAIN and refuses it for a shared mailbox. A refusal that is about the password
 * gets no second try, which would count towards locking the account. */
static enum answer present_any_way(struct client *client, const struct imap_account *account,
                                   const char *secret)
{
    bool is_token = account->auth == AUTH_XOAUTH2, has_plain = client_can(client, CAN_PLAIN);
    bool has_other_way = !is_token && has_plain && !client_can(client, CANNOT_LOGIN);
    enum answer answer = present(client, account, secret, is_token || has_plain);
    if (answer != ANSWER_REFUSED || !has_other_way ||
        client_replied(client, "AUTHENTICATIONFAILED"))
        return answer;
    if (client->health.is_barred || client_replied(client, "CANNOT") ||
        client_mentions(client, "AUTHENTICATE") || client_mentions(client, "mechanism"))
        return present(client, account, secret, false);
    return answer;
}

static bool refused(struct client *client, const struct imap_account *account)
{
    if (client_may_retry(client) && !client_replied(client, "AUTHENTICATIONFAILED"))
        return health_lose(&client->health, TROUBLE_UNREACHABLE,
                           "the server takes no login now (%s); try again later", client->reply);
    return health_lose(&client->health, TROUBLE_LOGIN,
                       "login as %s was refused (%s); check imap.user, and that "
                       "imap.password_command prints %s",
                       account->user, client->reply,
                       account->auth == AUTH_XOAUTH2
                           ? "a token that has not expired"
                           : "the right password; many providers want an app password");
}

static bool log_in(struct client *client, const struct imap_account *account)
{
    if (!text_is_line(span_of(account->user)))
        return health_lose(&client->health, TROUBLE_LOGIN, "imap.user must be one line of text");
    if (account->auth == AUTH_XOAUTH2 && !client_can(client, CAN_XOAUTH2))
        return health_lose(&client->health, TROUBLE_LOGIN,
                           "the server does not offer XOAUTH2; try auth = \"password\"");
    if (account->auth == AUTH_PASSWORD && !client_can(client, CAN_PLAIN) &&
        client_can(client, CANNOT_LOGIN))
        return health_lose(&client->health, TROUBLE_LOGIN,
                           "the server takes no passwords; try auth = \"xoauth2\"");
    struct secret secret;
    enum answer answer = secret_obtain(&client->health, account->password_command, &secret)
                             ? present_any_way(client, account, secret.text)
                             : ANSWER_LOST;
    secret_wipe(&secret, sizeof secret);
    return answer == ANSWER_OK || refused(client, account);
}

bool login_start(struct client *client, const struct imap_account *account)
{
    enum greeting greeting = GREETING_NONE;
    if (!channel_open(&client->channel, account))
        return false;
    if (account->security == SECURITY_TLS && !channel_secure(&client->channel, account))
        return false;
    client_read(client,
                &(struct reader){.name = NULL, .take = take_greeting, .context = &greeting});
    if (greeting == GREETING_NONE)
        return health_lose(&client->health, TROUBLE_PROTOCOL,
                           "this is no IMAP server; check imap.port");
    if (account->security != SECURITY_TLS && !start_tls(client, account, greeting))
        return false;
    if (greeting != GREETING_PREAUTH && !(learn_capabilities(client) && log_in(client, account)))
        return false;
    return learn_capabilities(client);
}

void login_end(struct client *client)
{
    if (client->channel.tls && health_ok(&client->health))
        channel_send_last(&client->channel, span_of("g0 LOGOUT\r\n"), LOGOUT_WAIT_MS);
    channel_close(&client->channel);
    arena_free(&client->round);
}
