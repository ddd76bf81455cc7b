/* Telling one robot's reports apart, so that a report gives way only to a later one of its kind.
 * The ledger stores these digests. */
#include "gitbox/notice.h"

#include <ctype.h>

#include "gitbox/base/digest.h"
#include "gitbox/mail/scan.h"

enum { MAX_NAME = 200, MAX_LINES = 20 };

/* A job's name lies between `before` and one of the bytes of `ends`. The first row that fits wins.
 */
static const struct job_form {
    const char *actor, *before, *ends;
} job_forms[] = {
    {.actor = "*yetus*", .before = "/artifact/", .ends = "/"},
    {.actor = "Apache-HBase", .before = "/artifact/", .ends = "/"},
    {.actor = "blueorangutan", .before = "Environment: ", .ends = ",\n"},
    {.actor = "blueorangutan", .before = "Packaging ", .ends = " "},
    {.actor = "blueorangutan", .before = "UI ", .ends = ": "},
    {.actor = "netlify[bot]", .before = "Deploy Preview for ", .ends = " "},
};

/* Many unrelated jobs post under each of these. */
static const char *const shared_logins[] = {
    "github-actions[bot]",
    "github-actions",
    "gitea-actions",
    "forgejo-actions",
    "doris-robot",
    "hello-stephen",
    NULL,
};

static bool is_shared(const char *actor)
{
    return scan_is_any(span_of(actor), shared_logins);
}

static uint32_t short_digest(uint64_t digest)
{
    return digest ? (uint32_t)digest | 1 : 0;
}

/* In UTF-8, signs and emoji start with other bytes than these. */
static int is_between_words(int c)
{
    bool starts_letter = c >= 0xC3 && c <= 0xED && c != 0xE2;
    return !isalnum(c) && c != '@' && c != '-' && c != '_' && !starts_letter;
}

static int is_word_byte(int c)
{
    return !is_between_words(c) || (c & 0xC0) == 0x80;
}

/* A number, a commit, a duration or a person: what changes from run to run. */
static bool varies(struct span word)
{
    return *word.data == '@' || isdigit((unsigned char)*word.data) ||
           (word.len >= 7 && scan_is_all(word, isxdigit));
}

static uint64_t digest_steady_words(struct span text)
{
    uint64_t digest = 0;
    while (span_take_while(&text, is_between_words), text.len) {
        struct span word = span_take_while(&text, is_word_byte);
        digest = varies(word) || span_is(word, "-") ? digest : digest_add(digest, word);
    }
    return digest;
}

/* Without HTML's tags and comments, or the targets of links. */
static uint64_t digest_first_line(struct span text)
{
    uint64_t digest = 0;
    for (int lines = 0; text.len && !digest && lines < MAX_LINES; lines++) {
        span_take_while(&text, isspace);
        if (span_starts(text, "<!--") && scan_past(&text, "-->"))
            continue;
        struct span line = scan_before(span_head(span_take_until(&text, '\n'), MAX_NAME), "http");
        while (line.len) {
            digest += digest_steady_words(span_take_until(&line, '<'));
            span_take_until(&line, '>');
        }
    }
    return digest;
}

static uint64_t digest_job(const struct job_form *form, struct span text)
{
    if (!scan_past_by(&text, form->before, form->before[1]))
        return 0;
    size_t len = 0;
    while (len < text.len && len < MAX_NAME && !strchr(form->ends, text.data[len]))
        len++;
    struct span name = span_head(text, len);
    return scan_is_all(name, isdigit) ? 0 : digest_of(name);
}

static int is_in_link(int c)
{
    return isgraph(c) && c != ')' && c != '>' && c != '"';
}

/* Folders, branches and a matrix's axes all come before the build's number. */
static uint64_t digest_jenkins_job(struct span text)
{
    uint64_t digest = 0;
    if (!scan_past_by(&text, "/job/", 'j'))
        return 0;
    text = span_head(text, MAX_NAME);
    struct span path = span_take_while(&text, is_in_link);
    for (struct span name; !scan_is_all(name = span_take_until(&path, '/'), isdigit) && name.len;)
        digest = digest_add(digest, name);
    return digest;
}

static uint64_t find_job(const char *actor, struct span text)
{
    /* The Test Results action's heading is fixed for each job, so even a number in it counts. */
    if (is_shared(actor) && span_starts(text, "#") && span_find(text, "Results for commit"))
        return digest_of(span_take_until(&text, '\n'));
    if (is_shared(actor))
        return scan_past(&text, "<!--")
                   ? digest_steady_words(scan_before(span_head(text, MAX_NAME), "-->"))
                   : 0;
    uint64_t job = 0;
    bool has_rows = false;
    for (size_t i = 0; i < COUNT_OF(job_forms) && !job; i++) {
        bool fits = name_matches(job_forms[i].actor, actor);
        job = fits ? digest_job(&job_forms[i], text) : 0;
        has_rows |= fits;
    }
    return has_rows ? job : digest_jenkins_job(text);
}

struct report_kind report_kind_of(const char *actor, struct span text)
{
    return (struct report_kind){.job = short_digest(find_job(actor, text)),
                                .first_line = short_digest(digest_first_line(text))};
}

bool report_kinds_are_alike(const char *actor, struct report_kind a, struct report_kind b)
{
    bool both_name_jobs = a.job && b.job;
    if (both_name_jobs && (a.job != b.job || is_shared(actor)))
        return a.job == b.job;
    return a.first_line && a.first_line == b.first_line;
}

bool report_kinds_agree(const char *actor, struct report_kind a, struct report_kind b)
{
    return is_shared(actor) ? report_kinds_are_alike(actor, a, b)
                            : !a.job || !b.job || a.job == b.job;
}
