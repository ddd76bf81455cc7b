/* For the long commands: a bar on standard error if that is a terminal, and Ctrl-C. */
#ifndef GITBOX_PROGRESS_H
#define GITBOX_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* From now on SIGINT, SIGTERM and SIGHUP only ask to stop. A second one is fatal as usual. */
void progress_catch_signals(void);
bool progress_interrupted(void);

/* Redraws a few times a second. A `total` of 0 is not known. */
void progress_show(const char *label, uint64_t done, uint64_t total);
void progress_erase(void);

/* For work that is usually over at once: shows nothing for the next second. */
void progress_hold_back(void);

#endif
