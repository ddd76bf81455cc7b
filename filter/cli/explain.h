/* The two forms of `explain`'s report on a notice. */
#ifndef GITBOX_EXPLAIN_H
#define GITBOX_EXPLAIN_H

#include "cli/cli.h"

struct explanation {
    const struct plan *plan;
    bool folder_is_default; /* only `deliver` and `import` would use it */
    const struct copy *earlier;
    const struct copy *cover; /* of a message that has been delivered before, or NULL */
};

/* The notice's public text, without the extras. */
struct span explain_own_text(struct arena *arena, const struct notice *notice);

void explain_as_text(struct arena *arena, const struct explanation *explanation);
void explain_as_json(struct arena *arena, const struct explanation *explanation);

#endif
