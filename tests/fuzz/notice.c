/* Every sender's recogniser. */
#include "fuzz.h"

#include <string.h>

#include "gitbox/base/text.h"
#include "gitbox/notice.h"

static const struct notice *recognise(struct arena *arena, struct span bytes, const char *prefix)
{
    struct spool message = spool_new(arena);
    REQUIRE(spool_append(&message, span_of(prefix)) && spool_append(&message, bytes));
    const struct notice *notice = notice_recognise(arena, &message, ~0U, 2000000000).notice;
    spool_close(&message);
    return notice;
}

static bool is_token(struct arena *arena, const char *text)
{
    return strcmp(text_token(arena, span_of(text)), text) == 0;
}

static void check(struct arena *arena, const struct notice *notice)
{
    REQUIRE(*notice->actor && strcmp(text_line(arena, span_of(notice->actor)), notice->actor) == 0);
    REQUIRE(source_traits[notice->source].is_self_hosted ==
            (strcmp(notice->key.host, DEFAULT_HOST) != 0));
    REQUIRE(text_is_line(span_of(notice->url)) && *notice->key.repo);
    struct link link;
    const char *name = thread_name(arena, &notice->key);
    REQUIRE(is_token(arena, name) && link_parse_reference(arena, span_of(name), &link));
    REQUIRE(thread_key_compare(&link.key, &notice->key) == 0);
    REQUIRE(is_token(arena, notice->comment) && is_token(arena, notice->message_id));
    REQUIRE(!strpbrk(notice->title, "\r\n\033") && !strpbrk(notice->list, "\r\n\033"));
    REQUIRE(notice->id && notice->key.number >= 0 && (!notice->revisable || *notice->post));
    REQUIRE(span_equal(notice->text, span_trim_end(notice->text)));
    ARRAY_EACH (path, &notice->paths)
        REQUIRE(!strpbrk(*path, "\r\n\033"));
    const struct stated_vote *stated = &notice->remarks.stated;
    REQUIRE(!stated->vote || text_is_line(span_of(stated->words)) ||
            strstr(stated->words, "\uFFFD"));
    ARRAY_EACH (mention, &notice->mentions)
        REQUIRE(**mention && is_token(arena, *mention));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct span bytes = {(const char *)data, size};
    const struct notice *notice = recognise(&arena, bytes, "");
    if (notice)
        check(&arena, notice);
    /* A retry comes with more headers, and must be known for the same message. */
    if (notice && mail_split(bytes).header.data == bytes.data) {
        const struct notice *again = recognise(&arena, bytes, "Delivered-To: me\n");
        REQUIRE(again && again->id == notice->id);
    }
    arena_free(&arena);
    return 0;
}
