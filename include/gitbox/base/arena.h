/* Memory with one owner. Whatever a function makes from an arena lives until arena_free().
 *
 * Allocation never returns failure: without memory the process exits with EX_TEMPFAIL, which is
 * safe at any point because a kill is. */
#ifndef GITBOX_ARENA_H
#define GITBOX_ARENA_H

#include <stdarg.h>

#include "gitbox/base/span.h"

#define PRINTF_LIKE(at, first) __attribute__((format(printf, at, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zero-initialised, it is empty. It may be copied as long as only one copy is used afterwards. */
struct arena {
    struct arena_block *blocks;
    char *spare; /* what is left of the latest chunk */
    size_t room;
};

_Noreturn void out_of_memory(void);

/* Zeroed memory. */
void *arena_alloc(struct arena *arena, size_t size);

/* As realloc(), for NULL or memory of this arena. */
void *arena_resize(struct arena *arena, void *memory, size_t size);

/* Frees one allocation early, unless it is small. */
void arena_release(struct arena *arena, const void *memory);

/* Frees everything, and leaves errno alone. The arena can be used again. */
void arena_free(struct arena *arena);

char *arena_string(struct arena *arena, struct span bytes);
char *arena_copy(struct arena *arena, const char *string);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* Growing arrays. ARRAY_PUSH yields a zeroed element and may move the others. */
#define ARRAY_OF(type) \
    struct {           \
        type *items;   \
        size_t count;  \
    }
#define ARRAY_PUSH(arena, array)                                                                   \
    ((array)->items = arena_extend(arena, (array)->items, (array)->count, sizeof *(array)->items), \
     &(array)->items[(array)->count++])
#define ARRAY_EACH(item, array)                              \
    for (__typeof__(&*(array)->items) item = (array)->items; \
         (array)->count && (item) < (array)->items + (array)->count; (item)++)

void *arena_extend(struct arena *arena, void *items, size_t count, size_t item_size);

/* Growing bytes. Start with `struct buf buf = {.arena = arena}`. */
struct buf {
    struct arena *arena;
    char *data;
    size_t len, capacity;
};

/* Makes room for `extra` more bytes and a NUL. */
void buf_reserve(struct buf *buf, size_t extra);
void buf_add(struct buf *buf, struct span bytes);
void buf_add_string(struct buf *buf, const char *string);
void buf_add_byte(struct buf *buf, char byte);

/* The contents, valid until the next change. Both are NUL-terminated. */
char *buf_string(struct buf *buf);
struct span buf_span(struct buf *buf);

#endif
