/* Folders that are not selected: asking after one, and making one. */
#ifndef GITBOX_IMAP_CREATE_H
#define GITBOX_IMAP_CREATE_H

#include "store/imap/folders.h"

/* Updates `folder->seen`. A refusal, as for a folder that is missing, is not reported. */
bool imap_status(struct session *session, struct imap_folder *folder);

/* Creates and subscribes a folder if it is missing, and leaves `folder->seen` below any mail that
 * arrives from now on. With `afresh`, mail that is there already lies below it. */
bool imap_provide(struct directory *directory, struct imap_folder *folder, bool afresh);

#endif
