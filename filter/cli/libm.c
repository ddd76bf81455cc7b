/* SQLite's archive refers to libm for SQL functions such as sqrt(). No statement of ours calls one,
 * yet loading glibc's libm is a tenth of a start. These stand-ins satisfy the linker, and load it
 * only if a trigger or an index of the user's asks. Should SQLite want a function that is not
 * listed here, libm is linked as usual. */
#include <math.h>

#ifdef __GLIBC__
#include <dlfcn.h>
#include <gnu/lib-names.h>

#include "base/complain.h"

union function {
    void *address;
    double (*unary)(double);
    double (*binary)(double, double);
};

static union function from_libm(const char *name)
{
    void *libm = dlopen(LIBM_SO, RTLD_LAZY);
    union function function = {libm ? dlsym(libm, name) : NULL};
    INSIST(function.address);
    return function;
}

/* clang-format off */
#define UNARY(name) double name(double x) { return from_libm(#name).unary(x); }
#define BINARY(name) double name(double x, double y) { return from_libm(#name).binary(x, y); }

UNARY(sin) UNARY(asin) UNARY(sinh) UNARY(asinh)
UNARY(cos) UNARY(acos) UNARY(cosh) UNARY(acosh)
UNARY(tan) UNARY(atan) UNARY(tanh) UNARY(atanh) BINARY(atan2)
UNARY(exp) UNARY(log) UNARY(log2) UNARY(log10) UNARY(sqrt) BINARY(pow)
UNARY(ceil) UNARY(floor) UNARY(trunc) BINARY(fmod)
/* clang-format on */
#endif
