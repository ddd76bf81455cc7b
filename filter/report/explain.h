/* The two forms of `explain`'s report on a notice. */
#ifndef GITBOX_EXPLAIN_H
#define GITBOX_EXPLAIN_H

#include "gitbox/report/output.h"

struct explanation {
    const struct plan *plan;
    const struct copy *cover; /* of a message that has been delivered before, or NULL */
    struct span text;         /* the notice's public text, without the extras */

    /* What delivering it would do. */
    const char *folder;
    const char *folder_rule, *folder_setting; /* that has chosen it; both NULL for the default */
    enum cause folded;
    struct names flags, tags;
    struct copies retired;
};

/* Where a copy is, as the host spells it; or "". */
const char *explain_folder_of(struct arena *arena, const struct plan *plan,
                              const struct copy *copy);

void explain_as_text(struct arena *arena, const struct explanation *explanation);
void explain_as_json(struct arena *arena, const struct explanation *explanation);

#endif
