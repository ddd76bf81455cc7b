/* libetpan is shown one response at a time, from memory and without literals. On the network it
 * would allocate whatever size a server names, hold a whole reply, and fail a command for one line
 * that it does not know. */
#include <libetpan/libetpan.h>

#include "gitbox/base/text.h"
#include "response.h"

enum {
    STREAM_BUFFER = 1024,
    MAX_FETCH_LISTS = 12, /* libetpan recurses into the lists of a body structure without limit */
};

static struct span input; /* what the parser has yet to read */

/* The end must be an error: after a 0, libetpan can spin. */
static ssize_t read_input(mailstream_low *low, void *into, size_t room)
{
    (void)low;
    struct span bytes = span_head(input, room);
    if (!bytes.len)
        return -1;
    memcpy(into, bytes.data, bytes.len);
    input = span_from(input, bytes.len);
    return (ssize_t)bytes.len;
}

/* It carries nothing from one response to the next, so one serves the whole process. */
static mailimap *the_parser(void)
{
    static mailstream_low_driver driver = {.mailstream_read = read_input};
    static mailimap *parser;
    if (parser)
        return parser;
    mailstream_low *low = mailstream_low_new(NULL, &driver);
    parser = mailimap_new(0, NULL);
    if (!low || !parser || !(parser->imap_stream = mailstream_new(low, STREAM_BUFFER)))
        out_of_memory();
    return parser;
}

/* Presents the response as the whole reply to a command. The result lasts until the next call. */
static struct mailimap_response_info *parse(struct response *response)
{
    if (response->is_garbled || response->line.len > IMAP_MAX_PARSED_LINE)
        return NULL;
    mailimap *parser = the_parser();
    struct mailimap_response *parsed;
    struct buf reply = {response->arena};
    buf_add(&reply, span_trim_end(response->line));
    buf_add_string(&reply, "\r\n0 OK done\r\n");
    input = buf_span(&reply);
    parser->imap_tag = 0;
    parser->imap_stream->read_buffer_len = 0;
    if (!mailimap_read_line(parser) ||
        mailimap_parse_response(parser, &parsed) != MAILIMAP_NO_ERROR)
        return NULL;
    mailimap_response_free(parsed);
    return parser->imap_response_info;
}

static clistiter *begin(const clist *list)
{
    return list ? clist_begin(list) : NULL;
}

static void *first(const clist *list)
{
    return clist_content(begin(list));
}

static struct labels labels_of(struct arena *arena, const clist *flags)
{
    static const uint64_t letters[] = {[MAILIMAP_FLAG_ANSWERED] = FLAG_ANSWERED,
                                       [MAILIMAP_FLAG_FLAGGED] = FLAG_FLAGGED,
                                       [MAILIMAP_FLAG_DELETED] = FLAG_TRASHED,
                                       [MAILIMAP_FLAG_SEEN] = FLAG_SEEN};
    struct labels labels = {0};
    for (clistiter *at = begin(flags); at; at = at->next) {
        const struct mailimap_flag *flag = ((struct mailimap_flag_fetch *)at->data)->fl_flag;
        if (flag && flag->fl_type == MAILIMAP_FLAG_KEYWORD)
            names_add(arena, &labels.keywords, text_line(arena, span_of(flag->fl_data.fl_keyword)));
        else if (flag && (size_t)flag->fl_type < COUNT_OF(letters))
            labels.flags |= letters[flag->fl_type];
    }
    return labels;
}

static time_t time_of(const struct mailimap_date_time *date)
{
    struct tm fields = {.tm_year = date->dt_year - 1900,
                        .tm_mon = date->dt_month - 1,
                        .tm_mday = date->dt_day,
                        .tm_hour = date->dt_hour,
                        .tm_min = date->dt_min,
                        .tm_sec = date->dt_sec};
    return timegm(&fields) - (time_t)(date->dt_zone / 100) * 3600 - date->dt_zone % 100 * 60;
}

static void take_attribute(const struct mailimap_msg_att_static *attribute,
                           struct response *response, struct fetched *fetched)
{
    if (attribute->att_type == MAILIMAP_MSG_ATT_UID)
        fetched->uid = attribute->att_data.att_uid;
    if (attribute->att_type == MAILIMAP_MSG_ATT_RFC822_SIZE)
        fetched->size = attribute->att_data.att_rfc822_size;
    if (attribute->att_type == MAILIMAP_MSG_ATT_INTERNALDATE &&
        attribute->att_data.att_internal_date)
        fetched->arrival = time_of(attribute->att_data.att_internal_date);
    if (attribute->att_type == MAILIMAP_MSG_ATT_BODY_SECTION) {
        const char *quoted = attribute->att_data.att_body_section->sec_body_part;
        if (quoted && (response->has_mail || spool_append(&response->mail, span_of(quoted))))
            fetched->mail = &response->mail;
    }
}

bool grammar_fetch(struct response *response, struct fetched *fetched)
{
    if (span_count(response->line, '(') > MAX_FETCH_LISTS)
        return false;
    const struct mailimap_response_info *info = parse(response);
    const struct mailimap_msg_att *message = info ? first(info->rsp_fetch_list) : NULL;
    if (!message)
        return false;
    *fetched = (struct fetched){0};
    for (clistiter *at = begin(message->att_list); at; at = at->next) {
        const struct mailimap_msg_att_item *item = at->data;
        if (item->att_type == MAILIMAP_MSG_ATT_ITEM_STATIC)
            take_attribute(item->att_data.att_static, response, fetched);
        if (item->att_type == MAILIMAP_MSG_ATT_ITEM_DYNAMIC) {
            fetched->has_labels = true;
            fetched->labels = labels_of(response->arena, item->att_data.att_dyn->att_list);
        }
    }
    return true;
}

bool grammar_list(struct response *response, struct mailbox_entry *entry)
{
    const struct mailimap_response_info *info = parse(response);
    const struct mailimap_mailbox_list *mailbox = info ? first(info->rsp_mailbox_list) : NULL;
    if (!mailbox)
        return false;
    struct arena *arena = response->arena;
    const struct mailimap_mbx_list_flags *flags = mailbox->mb_flag;
    *entry = (struct mailbox_entry){arena_copy(arena, mailbox->mb_name), mailbox->mb_delimiter};
    for (clistiter *at = begin(flags ? flags->mbf_oflags : NULL); at; at = at->next) {
        const struct mailimap_mbx_list_oflag *flag = at->data;
        if (flag->of_flag_ext)
            names_add(arena, &entry->attributes, arena_copy(arena, flag->of_flag_ext));
    }
    bool no_select = flags && flags->mbf_type == MAILIMAP_MBX_LIST_FLAGS_SFLAG &&
                     flags->mbf_sflag == MAILIMAP_MBX_LIST_SFLAG_NOSELECT;
    entry->holds_mail = !no_select && !names_has(&entry->attributes, "Noselect") &&
                        !names_has(&entry->attributes, "NonExistent");
    return true;
}

static void add_prefixes(struct arena *arena, struct names *prefixes,
                         const struct mailimap_namespace_item *item)
{
    for (clistiter *at = begin(item ? item->ns_data_list : NULL); at; at = at->next)
        names_add(arena, prefixes,
                  arena_copy(arena, ((struct mailimap_namespace_info *)at->data)->ns_prefix));
}

bool grammar_namespace(struct response *response, struct namespaces *namespaces)
{
    const struct mailimap_response_info *info = parse(response);
    const struct mailimap_extension_data *extension = info ? first(info->rsp_extension_list) : NULL;
    if (!extension || extension->ext_extension->ext_id != MAILIMAP_EXTENSION_NAMESPACE)
        return false;
    const struct mailimap_namespace_data *data = extension->ext_data;
    *namespaces = (struct namespaces){0};
    add_prefixes(response->arena, &namespaces->personal, data->ns_personal);
    add_prefixes(response->arena, &namespaces->foreign, data->ns_other);
    add_prefixes(response->arena, &namespaces->foreign, data->ns_shared);
    const struct mailimap_namespace_info *own =
        data->ns_personal ? first(data->ns_personal->ns_data_list) : NULL;
    if (own)
        namespaces->separator = own->ns_delimiter;
    return true;
}

bool grammar_status(struct response *response, uint32_t *validity, uint32_t *next)
{
    const struct mailimap_response_info *info = parse(response);
    if (!info || !info->rsp_status)
        return false;
    for (clistiter *at = begin(info->rsp_status->st_info_list); at; at = at->next) {
        const struct mailimap_status_info *item = at->data;
        if (item->st_att == MAILIMAP_STATUS_ATT_UIDVALIDITY)
            *validity = item->st_value;
        if (item->st_att == MAILIMAP_STATUS_ATT_UIDNEXT)
            *next = item->st_value;
    }
    return true;
}
