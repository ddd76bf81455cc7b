#include "gitbox/base/arena.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sysexits.h>
#include <unistd.h>

#include "gitbox/base/complain.h"

/* Most allocations are small, and are cut from a chunk. Under the sanitizer each is its own
 * malloc(), so that it still sees every boundary. */
#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined __SANITIZE_ADDRESS__ || __has_feature(address_sanitizer)
static const size_t small = 0;
#else
static const size_t small = 200;
#endif
enum { CHUNK = 1000 };

struct arena_block {
    struct arena_block *previous; /* itself, if it is part of a chunk */
    union {
        struct arena_block *next;
        size_t size; /* of such a part */
    };
    max_align_t memory[];
};

void out_of_memory(void)
{
    (void)fputs("gitbox-filter: out of memory\n", stderr);
    _exit(EX_TEMPFAIL);
}

static void *resize_block(struct arena *arena, struct arena_block *old, size_t size)
{
    INSIST(!old || old->previous || old == arena->blocks); /* or it is another arena's */
    struct arena_block *block = size < SIZE_MAX / 2 ? realloc(old, sizeof *block + size) : NULL;
    if (!block)
        out_of_memory();
    if (!old) {
        block->previous = NULL;
        block->next = arena->blocks;
    }
    if (block->previous)
        block->previous->next = block;
    else
        arena->blocks = block;
    if (block->next)
        block->next->previous = block;
    return block->memory;
}

static void *cut(struct arena *arena, size_t size)
{
    size_t needed = sizeof(struct arena_block) + size + (-size % _Alignof(max_align_t));
    if (needed > arena->room) {
        arena->spare = resize_block(arena, NULL, CHUNK);
        arena->room = CHUNK;
    }
    struct arena_block *part = (void *)arena->spare;
    part->previous = part;
    part->size = size;
    arena->spare += needed;
    arena->room -= needed;
    return part->memory;
}

void *arena_resize(struct arena *arena, void *memory, size_t size)
{
    struct arena_block *old = memory ? (struct arena_block *)memory - 1 : NULL;
    if (old && old->previous != old)
        return resize_block(arena, old, size);
    void *fresh = size < small ? cut(arena, size) : resize_block(arena, NULL, size);
    return old ? memcpy(fresh, memory, old->size < size ? old->size : size) : fresh;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    return memset(arena_resize(arena, NULL, size), 0, size);
}

void arena_release(struct arena *arena, const void *memory)
{
    struct arena_block *block = (struct arena_block *)memory - 1;
    if (block->previous == block)
        return;
    *(block->previous ? &block->previous->next : &arena->blocks) = block->next;
    if (block->next)
        block->next->previous = block->previous;
    free(block);
}

void arena_free(struct arena *arena)
{
    int cause = errno;
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    arena->room = 0;
    errno = cause;
}

char *arena_string(struct arena *arena, struct span bytes)
{
    struct buf copy = {.arena = arena};
    buf_add(&copy, bytes);
    return buf_string(&copy);
}

char *arena_copy(struct arena *arena, const char *string)
{
    return arena_string(arena, span_of(string));
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
    char first_try[256];
    va_list copy;
    va_copy(copy, args);
    int len = vsnprintf(first_try, sizeof first_try, format, copy);
    va_end(copy);
    if (len < 0)
        out_of_memory();
    char *string = arena_resize(arena, NULL, (size_t)len + 1);
    if ((size_t)len < sizeof first_try)
        return memcpy(string, first_try, (size_t)len + 1);
    if (vsnprintf(string, (size_t)len + 1, format, args) != len)
        out_of_memory();
    return string;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *string = arena_vprintf(arena, format, args);
    va_end(args);
    return string;
}

void *arena_extend(struct arena *arena, void *items, size_t count, size_t item_size)
{
    /* The capacity is implied: an array is full when its count is a power of two. */
    if ((count & (count - 1)) == 0)
        items = arena_resize(arena, items, (count ? count * 2 : 1) * item_size);
    memset((char *)items + count * item_size, 0, item_size);
    return items;
}

void buf_reserve(struct buf *buf, size_t extra)
{
    size_t needed = buf->len + extra + 1;
    if (buf->data && needed <= buf->capacity)
        return;
    buf->capacity = needed > buf->capacity * 2 ? needed : buf->capacity * 2;
    buf->data = arena_resize(buf->arena, buf->data, buf->capacity);
}

void buf_add(struct buf *buf, struct span bytes)
{
    buf_reserve(buf, bytes.len);
    if (bytes.len)
        memcpy(buf->data + buf->len, bytes.data, bytes.len);
    buf->len += bytes.len;
}

void buf_add_string(struct buf *buf, const char *string)
{
    buf_add(buf, span_of(string));
}

void buf_add_byte(struct buf *buf, char byte)
{
    buf_reserve(buf, 1);
    buf->data[buf->len++] = byte;
}

char *buf_string(struct buf *buf)
{
    buf_reserve(buf, 0);
    buf->data[buf->len] = '\0';
    return buf->data;
}

struct span buf_span(struct buf *buf)
{
    return (struct span){.data = buf_string(buf), .len = buf->len};
}
