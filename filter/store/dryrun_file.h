/* The temporary file in which a dry run keeps new mail. Functions report their own failure. */
#ifndef GITBOX_DRYRUN_FILE_H
#define GITBOX_DRYRUN_FILE_H

#include "gitbox/base/table.h"
#include "gitbox/store/dryrun.h"

/* Release it with dryrun_file_close(). */
struct dryrun_file {
    bool failed; /* then nothing more can be put or got */
    ARRAY_OF(struct dryrun_entry) entries;

    struct arena *arena; /* private, as is the rest */
    struct spool spool;
    struct table strings;
};

struct dryrun_file dryrun_file_new(struct arena *arena);
void dryrun_file_close(struct dryrun_file *file);

/* Appends a message. Unless it is put `whole`, it comes back empty. */
bool dryrun_file_put(struct dryrun_file *file, const struct new_message *message,
                     const char *folder, bool whole);

void dryrun_file_change(struct dryrun_file *file, size_t position, const struct change *change);

/* As dryrun_get(). Unless it is wanted `whole`, only its folder and labels are. */
bool dryrun_file_get(struct dryrun_file *file, struct arena *arena, size_t position, bool whole,
                     struct dryrun_mail *mail);

#endif
