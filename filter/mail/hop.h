/* The Received field with which the reader's server took a message from outside. Nothing here
 * fails or allocates. */
#ifndef GITBOX_HOP_H
#define GITBOX_HOP_H

#include "gitbox/base/span.h"

struct hop {
    bool exists;
    struct span above, below; /* the header around it; all is `below` if it does not exist */
    struct span server;
    bool tells_client;  /* this server writes down the name that it looks up */
    struct span client; /* that name, never the one from HELO; empty if there was none */
};

struct hop hop_find(struct span header);

#endif
