AC_PREREQ([2.69])
AC_INIT([gitbox-filter], [2.0.0])
AC_CONFIG_SRCDIR([filter/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign nostdinc subdir-objects tar-ustar -Wall -Werror])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
AC_CHECK_FUNCS([syncfs])

dnl GITBOX_TRY_FLAGS(VARIABLE, FLAG...): appends each flag that the compiler and linker accept.
AC_DEFUN([GITBOX_TRY_FLAGS], [
  for flag in $2; do
    AC_MSG_CHECKING([whether $CC accepts $flag])
    saved_CFLAGS=$CFLAGS
    CFLAGS="$CFLAGS -Werror -Wl,--fatal-warnings $HARDENING_CFLAGS $flag"
    AC_LINK_IFELSE([AC_LANG_SOURCE([[#include <string.h>
                                     int main(void) { return 0; }]])],
                   [$1="$$1 $flag"; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
    CFLAGS=$saved_CFLAGS
  done
  AC_SUBST([$1])])

GITBOX_TRY_FLAGS([WARNING_CFLAGS],
  [-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wvla -Wstrict-prototypes \
   -Wmissing-prototypes -Wno-missing-field-initializers -Wno-format-nonliteral \
   -Wno-missing-braces])
GITBOX_TRY_FLAGS([HARDENING_CFLAGS],
  [-fPIE -fstack-protector-strong -fstack-clash-protection -fcf-protection -D_FORTIFY_SOURCE=2])
GITBOX_TRY_FLAGS([HARDENING_LDFLAGS],
  [-pie -Wl,-z,relro -Wl,-z,now -Wl,-z,noexecstack])
dnl These mean fewer pages to touch at each start.
GITBOX_TRY_FLAGS([LEAN_LDFLAGS], [-Wl,--as-needed -Wl,--gc-sections -Wl,-z,pack-relative-relocs])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])

dnl The program starts once for each message, and loading shared libraries is most of a start.
dnl libetpan's is the worst: it brings in TLS, SASL and Berkeley DB. Its archive adds only parsers.
AC_ARG_ENABLE([static-deps],
  [AS_HELP_STRING([--disable-static-deps],
                  [link shared libraries even where static archives exist])],
  [], [enable_static_deps=yes])

dnl GITBOX_LIBRARY(NAME, HEADER, PROGRAM, PACKAGE): links NAME, or notes that PACKAGE is missing.
dnl pkg-config is not asked, since Debian's libetpan.pc turns PIE off.
AC_DEFUN([GITBOX_LIBRARY], [
  AC_MSG_CHECKING([for lib$1])
  saved_LIBS=$LIBS saved_CFLAGS=$CFLAGS found=no
  CFLAGS="$CFLAGS $HARDENING_CFLAGS $HARDENING_LDFLAGS"
  for choice in "-l:lib$1.a" "-l$1"; do
    AS_CASE([$enable_static_deps$choice], [no-l:*], [continue])
    LIBS="$choice $saved_LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#define PCRE2_CODE_UNIT_WIDTH 8
                                      #include <$2>]], [[$3;]])], [found=$choice; break])
    LIBS=$saved_LIBS
  done
  CFLAGS=$saved_CFLAGS
  AC_MSG_RESULT([$found])
  AS_IF([test "$found" = no], [missing="$missing lib$1 (Debian: $4)"])])

missing=
AC_SEARCH_LIBS([log], [m])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([iconv_open], [iconv])
GITBOX_LIBRARY([etpan], [libetpan/libetpan.h],
  [mailmime_encoded_phrase_parse(0, 0, 0, 0, 0, 0); mailmime_content_parse(0, 0, 0, 0);
   mailmime_part_parse(0, 0, 0, 0, 0, 0)], [libetpan-dev])
GITBOX_LIBRARY([config], [libconfig.h], [config_init(0)], [libconfig-dev])
dnl sqlite3_filename_wal() came with 3.31, and is the newest of what the ledger uses.
GITBOX_LIBRARY([sqlite3], [sqlite3.h], [return !sqlite3_filename_wal("")],
  [libsqlite3-dev 3.31 or later])
GITBOX_LIBRARY([pcre2-8], [pcre2.h], [pcre2_match_data_create(PCRE2_MATCH_INVALID_UTF, 0)],
  [libpcre2-dev])
GITBOX_LIBRARY([xxhash], [xxhash.h], [return !XXH3_64bits_withSeed("", 0, 0)], [libxxhash-dev])
GITBOX_LIBRARY([unistring], [uniwidth.h], [return uc_width(0, "")], [libunistring-dev])
GITBOX_LIBRARY([cmark-gfm], [cmark-gfm.h], [cmark_parser_new(0)], [libcmark-gfm-dev])
GITBOX_LIBRARY([jansson], [jansson.h], [json_sprintf("x")], [libjansson-dev])

dnl Only the second program speaks IMAP. It starts seldom, and faces the network, so it links shared
dnl libraries whatever the first does: a fix to GnuTLS must reach it without a new build.
IMAP_LIBS="-letpan -lgnutls"
AC_SUBST([IMAP_LIBS])
AC_MSG_CHECKING([for libgnutls 3.6.3 or later])
saved_LIBS=$LIBS found=yes
LIBS=-lgnutls
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <gnutls/gnutls.h>
                                  #if GNUTLS_VERSION_NUMBER < 0x030603
                                  #error too old
                                  #endif]],
                                [[gnutls_set_default_priority_append(0, 0, 0, 0);]])],
               [], [found=no missing="$missing libgnutls (Debian: libgnutls28-dev 3.6.3 or later)"])
LIBS=$saved_LIBS
AC_MSG_RESULT([$found])

AC_ARG_ENABLE([tests], [AS_HELP_STRING([--disable-tests], [build without cmocka])])
AS_IF([test "$enable_tests" != no],
  [AC_CHECK_LIB([cmocka], [_cmocka_run_group_tests], [:],
                [missing="$missing libcmocka (Debian: libcmocka-dev; or --disable-tests)"])])
AM_CONDITIONAL([WITH_TESTS], [test "$enable_tests" != no])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([missing:$missing])])

AC_ARG_WITH([sieve-dir],
  [AS_HELP_STRING([--with-sieve-dir=DIR],
                  [where to link the program for Sieve @<:@PREFIX/lib/dovecot@:>@])],
  [sievedir=$withval], [sievedir='${prefix}/lib/dovecot'])
AC_SUBST([sievedir])

AC_ARG_WITH([zsh-completion-dir],
  [AS_HELP_STRING([--with-zsh-completion-dir=DIR],
                  [where zsh looks for completions @<:@DATADIR/zsh/site-functions@:>@])],
  [zshcompletiondir=$withval], [zshcompletiondir='${datadir}/zsh/site-functions'])
AC_SUBST([zshcompletiondir])

AC_ARG_WITH([systemd-user-dir],
  [AS_HELP_STRING([--with-systemd-user-dir=DIR],
                  [where systemd looks for user units @<:@PREFIX/lib/systemd/user@:>@])],
  [systemduserunitdir=$withval], [systemduserunitdir='${prefix}/lib/systemd/user'])
AC_SUBST([systemduserunitdir])

dnl Nothing is installed there, and an administrator looks in /etc whatever the prefix.
AS_IF([test "$sysconfdir" = '${prefix}/etc'], [sysconfdir=/etc])
site_config=$(test "$prefix" != NONE || prefix=$ac_default_prefix
              eval "echo \"${sysconfdir%/}/gitbox-filter.conf\"")
AC_DEFINE_UNQUOTED([SITE_CONFIG], ["$site_config"], [The configuration of a user who has none.])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
