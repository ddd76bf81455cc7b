/* What a server can do, and what will therefore differ. As in report.h, the caller checks that the
 * output was written. */
#ifndef GITBOX_REPORT_SERVER_H
#define GITBOX_REPORT_SERVER_H

#include "report/output.h"
#include "work/hosted.h"

void server_print(const struct session *session, const struct inspection *server);

/* The caller owns the result. */
json_t *server_json(const struct session *session, const struct inspection *server);

#endif
