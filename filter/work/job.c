#include "job.h"

#include "gitbox/base/complain.h"

void job_begin(struct job *job, struct session *session, struct summary *summary,
               const char *fallback)
{
    *job = (struct job){.session = session,
                        .summary = summary,
                        .policy = session_policy(session, fallback),
                        .routes.arena = &job->arena,
                        .under_keep.arena = &job->arena,
                        .notices.arena = &job->arena};
    job->packed = spool_new(&job->arena);
}

void job_end(struct job *job)
{
    spool_close(&job->packed);
    arena_free(&job->arena);
}

time_t job_clock_for(const struct job *job, const struct mail *mail, const struct found *found)
{
    bool undated = !mail_field(mail, "Date").len && !mail_field(mail, "Received").len;
    return undated && found->arrival > 0 && found->arrival < job->policy.now ? found->arrival
                                                                             : time(NULL);
}

static struct route read_route(const struct job *job, struct arena *arena, const struct mail *mail,
                               const struct notice *notice)
{
    struct route route = doubt_applies_to(notice) ? route_read(arena, mail) : (struct route){0};
    const char *from = notice->has_recovered_from ? mail_field_text(arena, mail, "From") : "";
    const char *at = strrchr(mail_address(arena, from), '@');
    route.from = at ? at + 1 : "";
    route.signs[SIGN_RELAY].speaks &= !job->is_archive;
    return route;
}

struct message job_read(struct job *job, struct arena *arena, struct spool *spool,
                        const struct found *found)
{
    const struct config *config = job->policy.config;
    struct mail mail = mail_split(buf_span(&spool->head));
    struct message message = {
        .found = found ? found_copy(arena, found)
                       : (struct found){.place = place_nowhere(), .undo_data = ""},
        .occasion = found ? OCCASION_FOUND : OCCASION_ARRIVAL,
        .stored = {.spool = found ? NULL : spool, .headers = "", .folder = "INBOX", .stamp = ""},
    };
    struct recognition recognition =
        session_recognise(arena, job->session, spool, job_clock_for(job, &mail, &message.found));
    const struct notice *notice = message.notice = recognition.notice;
    message.why_ordinary = recognition.why_not;
    if (!notice)
        return message;
    message.answers = rules_search(arena, config, notice);
    message.headers = headers_read(arena, config, &mail, notice->id, message.found.place.folder);
    message.route = read_route(job, arena, &mail, notice);
    return message;
}

static size_t size_of_answers(const struct job *job)
{
    return job->policy.config->patterns.count * sizeof(enum match);
}

void job_pack(const struct job *job, struct buf *bytes, const struct message *message)
{
    const uint64_t *flags = &message->headers.labels.flags;
    buf_add(bytes, (struct span){.data = (const char *)flags, .len = sizeof *flags});
    buf_add(bytes,
            (struct span){.data = (const char *)message->answers, .len = size_of_answers(job)});
    notice_pack(bytes, message->notice);
}

void job_unpack(const struct job *job, struct arena *arena, struct span bytes,
                struct message *message)
{
    size_t size = size_of_answers(job);
    uint64_t *flags = &message->headers.labels.flags;
    memcpy(flags, bytes.data, sizeof *flags);
    bytes = span_from(bytes, sizeof *flags);
    message->answers = size ? memcpy(arena_alloc(arena, size), bytes.data, size) : NULL;
    message->notice = notice_unpack(arena, span_from(bytes, size));
}

/* There is one for each notice of a sweep, so it lies in a file. The table has one number for its
 * offset and its size, which is less than SPOOL_MEMORY. */
void job_keep(struct job *job, const struct message *message)
{
    uint64_t id = message->notice->id;
    if (message->is_kept || table_get_number(&job->under_keep, id))
        table_set_number(&job->under_keep, id, message->is_kept);
    if (job->cannot_keep || job_has(job, id))
        return;
    struct arena arena = {0};
    struct buf bytes = {.arena = &arena};
    job_pack(job, &bytes, message);
    if (bytes.len < SPOOL_MEMORY) {
        table_set_number(&job->notices, id, job->packed.size * SPOOL_MEMORY + bytes.len);
        job->cannot_keep = !spool_append(&job->packed, buf_span(&bytes));
    }
    arena_free(&arena);
}

bool job_has(const struct job *job, uint64_t id)
{
    return !job->cannot_keep && table_get_number(&job->notices, id);
}

bool job_recall(struct job *job, struct arena *arena, uint64_t id, struct message *message)
{
    uint64_t where = table_get_number(&job->notices, id);
    struct arena scratch = {0};
    struct spool part = spool_new(&scratch);
    INSIST(where);
    job->cannot_keep = job->cannot_keep ||
                       !spool_copy(&part, &job->packed, where / SPOOL_MEMORY, where % SPOOL_MEMORY);
    if (!job->cannot_keep)
        job_unpack(job, arena, buf_span(&part.head), message);
    message->is_kept = table_get_number(&job->under_keep, id);
    arena_free(&scratch);
    return !job->cannot_keep;
}
