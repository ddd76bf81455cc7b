#include "job.h"

#include "gitbox/base/complain.h"

void job_begin(struct job *job, struct session *session, struct summary *summary,
               const char *fallback)
{
    *job = (struct job){.session = session,
                        .summary = summary,
                        .policy = session_policy(session, fallback),
                        .routes.arena = &job->arena,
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

/* There is one for each notice of a sweep, so it is small, and the rest lies in a file. */
struct kept_notice {
    uint64_t offset;
    uint32_t size;
    bool is_kept;
};

static size_t size_of_answers(const struct job *job)
{
    return job->policy.config->patterns.count * sizeof(enum match);
}

void job_keep(struct job *job, const struct message *message)
{
    struct kept_notice *kept = table_get(&job->notices, message->notice->id);
    if (kept || job->cannot_keep) {
        if (kept)
            kept->is_kept = message->is_kept;
        return;
    }
    struct arena arena = {0};
    struct buf bytes = {.arena = &arena};
    buf_add(&bytes,
            (struct span){.data = (const char *)message->answers, .len = size_of_answers(job)});
    notice_pack(&bytes, message->notice);
    if (bytes.len < SPOOL_MEMORY) {
        kept = arena_alloc(&job->arena, sizeof *kept);
        *kept = (struct kept_notice){
            .offset = job->packed.size, .size = (uint32_t)bytes.len, .is_kept = message->is_kept};
        table_set(&job->notices, message->notice->id, kept);
        job->cannot_keep = !spool_append(&job->packed, buf_span(&bytes));
    }
    arena_free(&arena);
}

bool job_has(const struct job *job, uint64_t id)
{
    return !job->cannot_keep && table_get(&job->notices, id);
}

bool job_recall(struct job *job, struct arena *arena, uint64_t id, struct message *message)
{
    const struct kept_notice *kept = table_get(&job->notices, id);
    struct arena scratch = {0};
    struct spool part = spool_new(&scratch);
    INSIST(kept);
    job->cannot_keep =
        job->cannot_keep || !spool_copy(&part, &job->packed, kept->offset, kept->size);
    if (!job->cannot_keep) {
        struct span bytes = buf_span(&part.head);
        size_t size = size_of_answers(job);
        message->answers = size ? memcpy(arena_alloc(arena, size), bytes.data, size) : NULL;
        message->notice = notice_unpack(arena, span_from(bytes, size));
        message->is_kept = kept->is_kept;
    }
    arena_free(&scratch);
    return !job->cannot_keep;
}
