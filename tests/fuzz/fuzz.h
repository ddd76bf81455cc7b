#ifndef GITBOX_FUZZ_H
#define GITBOX_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* Unlike assert(), this is never compiled out. */
#define REQUIRE(condition)                                                        \
    do {                                                                          \
        if (!(condition)) {                                                       \
            (void)fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
            abort();                                                              \
        }                                                                         \
    } while (0)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
