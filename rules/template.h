/* Folder names and tags with {variables}. A value from mail never adds a level, leaves the Maildir
 * or spoils a keyword: what could becomes "_". Results belong to the arena. */
#ifndef GITBOX_TEMPLATE_H
#define GITBOX_TEMPLATE_H

#include "gitbox/notice.h"

/* Dovecot drops all of a message's keywords if one is longer. */
enum { TAG_MAX_LENGTH = 50 };

struct template_values {
    const struct notice *notice;
    const char *repo;              /* after aliases */
    const char *author, *reviewer; /* or "" */
};

enum template_use {
    TEMPLATE_TAG,
    TEMPLATE_FOLDER,           /* where a dot would start a level */
    TEMPLATE_FOLDER_WITH_DOTS, /* where it would not */
};

/* What is wrong with a template for this use, or NULL. */
const char *template_check(struct arena *arena, const char *template, enum template_use use);

bool template_has_variables(const char *template);
bool template_names_reviewer(const char *template);

/* `template` must have passed template_check(). A value that is not known reads "unknown". */
const char *template_expand(struct arena *arena, const char *template,
                            const struct template_values *values, enum template_use use);

#endif
