#include "pattern.h"

#include <ctype.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <time.h>

#include "gitbox/rules/query.h"

enum { MATCH_LIMIT = 1000000, HEAP_LIMIT_KIB = 16384 };

/* Work is counted in characters passed, to know when to look at the clock. */
enum { WORK_OF_A_STEP = 256, WORK_BETWEEN_LOOKS = 256 * WORK_OF_A_STEP };

struct pattern {
    pcre2_code *code;
    pcre2_match_data *data; /* for pattern_search() */
};

static void *allocate(size_t size, void *arena)
{
    return arena_resize(arena, NULL, size);
}

static void leave_to_arena(void *memory, void *arena)
{
    (void)memory;
    (void)arena;
}

static struct pattern *compile(struct arena *arena, const char *source, uint32_t options,
                               const char **problem)
{
    pcre2_general_context *memory = pcre2_general_context_create(allocate, leave_to_arena, arena);
    int error;
    PCRE2_SIZE offset;
    struct pattern *pattern = arena_alloc(arena, sizeof *pattern);
    pattern->code = pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED,
                                  options | PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &error, &offset,
                                  pcre2_compile_context_create(memory));
    if (pattern->code)
        return pattern;
    PCRE2_UCHAR message[200] = "";
    pcre2_get_error_message(error, message, sizeof message);
    *problem = arena_printf(arena, "%s, at character %zu", (const char *)message, offset);
    return NULL;
}

const struct pattern *pattern_compile(struct arena *arena, const char *source, const char **problem)
{
    return compile(arena, source, PCRE2_AUTO_CALLOUT | PCRE2_UCP | PCRE2_CASELESS, problem);
}

/* No host waits for a search, so PCRE2's own limits do, and it can run as machine code. */
const struct pattern *pattern_compile_search(struct arena *arena, const char *source,
                                             const char **problem)
{
    struct pattern *pattern =
        compile(arena, source, PCRE2_MULTILINE | PCRE2_UCP | PCRE2_CASELESS, problem);
    if (pattern) {
        pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE);
        pattern->data = pcre2_match_data_create_from_pattern(pattern->code, NULL);
    }
    return pattern;
}

static enum match match_of(int result)
{
    return result >= 0 ? MATCH_YES : result == PCRE2_ERROR_NOMATCH ? MATCH_NO : MATCH_GAVE_UP;
}

enum match pattern_search(const struct pattern *pattern, struct span subject, size_t *offset)
{
    int result = pcre2_match(pattern->code, (PCRE2_SPTR)(subject.len ? subject.data : ""),
                             subject.len, 0, 0, pattern->data, NULL);
    *offset = result >= 0 ? pcre2_get_ovector_pointer(pattern->data)[0] : 0;
    return match_of(result);
}

const struct pattern *pattern_compile_glob(struct arena *arena, const char *glob,
                                           const char **problem)
{
    struct buf source = {.arena = arena};
    for (struct span rest = span_of(glob); rest.len;) {
        if (span_take(&rest, "**/")) {
            buf_add_string(&source, "(?:.*/)?");
        } else if (span_take(&rest, "**")) {
            buf_add_string(&source, ".*");
        } else if (span_take(&rest, "*")) {
            buf_add_string(&source, "[^/]*");
        } else {
            buf_add_string(&source, ispunct((unsigned char)rest.data[0]) ? "\\" : "");
            buf_add_byte(&source, rest.data[0]);
            rest = span_from(rest, 1);
        }
    }
    return compile(arena, buf_string(&source),
                   PCRE2_AUTO_CALLOUT | PCRE2_ANCHORED | PCRE2_ENDANCHORED, problem);
}

static bool may_go_on(struct allowance *allowance, size_t work)
{
    allowance->unclocked_work += work;
    if (allowance->unclocked_work >= WORK_BETWEEN_LOOKS) {
        struct timespec clock = {0};
        clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &clock);
        int64_t now = (int64_t)clock.tv_sec * 1000000000 + clock.tv_nsec;
        allowance->started = allowance->started ? allowance->started : now;
        allowance->used = now - allowance->started;
        allowance->unclocked_work = 0;
    }
    return allowance->used / 1000000 < allowance->milliseconds;
}

struct meter {
    struct allowance *allowance;
    size_t position;
};

/* PCRE2's own limit starts afresh at each position of the subject, and takes no account of a step
 * that runs over all the rest of it. */
static int count_step(pcre2_callout_block *block, void *context)
{
    struct meter *meter = context;
    size_t from = meter->position, to = block->current_position;
    meter->position = to;
    return may_go_on(meter->allowance, WORK_OF_A_STEP + (to > from ? to - from : from - to))
               ? 0
               : PCRE2_ERROR_MATCHLIMIT;
}

enum match pattern_match(const struct pattern *pattern, struct span subject,
                         struct allowance *allowance)
{
    if (!may_go_on(allowance, WORK_OF_A_STEP + subject.len))
        return MATCH_GAVE_UP;
    struct meter meter = {.allowance = allowance};
    pcre2_match_data *data = pcre2_match_data_create(1, NULL);
    pcre2_match_context *context = pcre2_match_context_create(NULL);
    if (!data || !context)
        out_of_memory();
    pcre2_set_match_limit(context, MATCH_LIMIT);
    pcre2_set_heap_limit(context, HEAP_LIMIT_KIB);
    pcre2_set_callout(context, count_step, &meter);
    int result = pcre2_match(pattern->code, (PCRE2_SPTR)(subject.len ? subject.data : ""),
                             subject.len, 0, 0, data, context);
    pcre2_match_context_free(context);
    pcre2_match_data_free(data);
    may_go_on(allowance, subject.len); /* it may have skipped through all of it without a step */
    return match_of(result);
}

enum match match_either(enum match a, enum match b)
{
    return a == MATCH_NO || b == MATCH_YES ? b : a;
}

enum match match_both(enum match a, enum match b)
{
    return a == MATCH_YES || b == MATCH_NO ? b : a;
}
