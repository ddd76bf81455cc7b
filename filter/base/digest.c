#include "gitbox/base/digest.h"

#include <xxhash.h>

uint64_t digest_add(uint64_t so_far, struct span bytes)
{
    uint64_t digest = XXH3_64bits_withSeed(bytes.data, bytes.len, so_far);
    return digest ? digest : 1;
}

uint64_t digest_of(struct span bytes)
{
    return bytes.len ? digest_add(0, bytes) : 0;
}
