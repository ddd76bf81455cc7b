/* The options of all commands; options.c has their names. */
#ifndef GITBOX_OPTIONS_H
#define GITBOX_OPTIONS_H

#include <stdint.h>

enum option_id {
    OPT_CONFIG,
    OPT_LEDGER,
    OPT_MAILDIR,
    OPT_NOTICES_ONLY,
    OPT_ME,
    OPT_PRESET,
    OPT_SOURCES,
    OPT_FORGES,
    OPT_AGENT,
    OPT_INBOX,
    OPT_IMAP,
    OPT_HOST,
    OPT_PORT,
    OPT_CA_FILE,
    OPT_PASSWORD_COMMAND,
    OPT_LEARN,
    OPT_FOLDED,
    OPT_REFILE,
    OPT_DRY_RUN,
    OPT_YES,
    OPT_NEW,
    OPT_UNDO,
    OPT_REBUILD,
    OPT_RESTORE,
    OPT_MATCHES,
    OPT_LIST,
    OPT_MINE,
    OPT_IS,
    OPT_WHERE,
    OPT_UNLESS,
    OPT_SINCE,
    OPT_REPO,
    OPT_OLDER_THAN,
    OPT_ALL,
    OPT_STDOUT,
    OPT_JSON,
    OPT_HELP,
    OPTION_COUNT,
};
#define OPTION(id) (UINT64_C(1) << (id))

#endif
