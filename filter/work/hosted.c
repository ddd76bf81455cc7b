#include "work/hosted.h"

#include "store/imap/imap.h"

bool hosted_open(struct session *session)
{
    session_use_store(session, imap_open(session->config->imap));
    return imap_connect(session->store);
}
