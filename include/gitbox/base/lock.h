/* Locks between processes. They wait as long as timeout.h allows, then fail with EWOULDBLOCK.
 * They print nothing. */
#ifndef GITBOX_LOCK_H
#define GITBOX_LOCK_H

#include "gitbox/base/arena.h"

/* flock() on a directory, or on a file that is made if need be. Returns a descriptor whose closing
 * releases the lock, or -1. */
int lock_directory(const char *path);
int lock_file(const char *path);

/* The same lock for a file that stays open, and its release. */
bool lock_take(int fd);
void lock_release(int fd);

/* Creates `path` as Dovecot does its lock files, breaking a stale one. Release it with unlink(). */
bool lock_dotfile(struct arena *arena, const char *path);

#endif
