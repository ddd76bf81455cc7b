/* The two forms of `explain`'s report on a notice. */
#ifndef GITBOX_EXPLAIN_H
#define GITBOX_EXPLAIN_H

#include "report/output.h"
#include "work/receive.h"

struct explanation {
    const struct plan *plan;
    const struct copy *cover; /* of a message that has been delivered before, or NULL */
};

/* The notice's public text, without the extras. */
struct span explain_own_text(struct arena *arena, const struct notice *notice);

/* Where a copy is, as the host spells it; or "". */
const char *explain_folder_of(struct arena *arena, const struct plan *plan,
                              const struct copy *copy);

/* Whose folder it is: a rule's, a setting's, or else the default. Either may be NULL. */
struct chooser {
    const char *rule, *setting;
};
struct chooser explain_chooser(const struct plan *plan);

/* The copies that delivering the notice would retire. */
struct copies explain_retirements(struct arena *arena, const struct plan *plan);

void explain_as_text(struct arena *arena, const struct explanation *explanation);
void explain_as_json(struct arena *arena, const struct explanation *explanation);

#endif
