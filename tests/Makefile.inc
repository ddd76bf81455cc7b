## Tests, fuzzers and the benchmark. docs/architecture.md says what each kind is for.

if WITH_TESTS
check_PROGRAMS = units
endif
units_SOURCES = \
	tests/unit/base.c \
	tests/unit/computers.c \
	tests/unit/config.c \
	tests/unit/deliver.c \
	tests/unit/doubt.c \
	tests/unit/folder.c \
	tests/unit/forges.c \
	tests/unit/gateway.c \
	tests/unit/import.c \
	tests/unit/journal.c \
	tests/unit/ledger.c \
	tests/unit/mail.c \
	tests/unit/mails.h \
	tests/unit/main.c \
	tests/unit/marks.c \
	tests/unit/memory.c \
	tests/unit/memory.h \
	tests/unit/notice.c \
	tests/unit/ordinary.c \
	tests/unit/plan.c \
	tests/unit/remarks.c \
	tests/unit/restore.c \
	tests/unit/route.c \
	tests/unit/rules.c \
	tests/unit/senders.c \
	tests/unit/settle.c \
	tests/unit/siblings.c \
	tests/unit/step.c \
	tests/unit/support.c \
	tests/unit/sweep.c \
	tests/unit/thread.c \
	tests/unit/turn.c \
	tests/unit/unfold.c \
	tests/unit/units.h \
	tests/unit/verdict.c \
	tests/unit/world.c \
	tests/unit/world.h
units_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)
units_LDADD = libgitbox.a -lcmocka

## Built without the program's flags: it must be a plain shared object, even beside the sanitizers.
build_faults = $(CC) -D_GNU_SOURCE -std=c11 $(WARNING_CFLAGS) -shared -fPIC -o $@ \
	$(srcdir)/tests/reliability/faults.c -ldl

faults.so: tests/reliability/faults.c
	$(AM_V_CC)$(build_faults)

faults-without-allocator.so: tests/reliability/faults.c
	$(AM_V_CC)$(build_faults) -DWITHOUT_ALLOCATOR

## Debian's pytest serves /usr/bin/python3, which need not be the first on the PATH.
PYTHON = $$(python3 -c 'import pytest' 2>/dev/null && echo python3 || echo /usr/bin/python3)
SUITES = tests/scenarios tests/reliability tests/hosts
in_tests = cd $(srcdir) && GITBOX_BUILD=$(abs_builddir) PYTHONDONTWRITEBYTECODE=1
## A machine's own site file would be the configuration of every test that writes none.
no_site_file = $$(test ! -e /etc/gitbox-filter.conf || echo tests/support/with-site-file /nonexistent)

check-local: gitbox-filter$(EXEEXT) gitbox-filter-imap$(EXEEXT) units$(EXEEXT) faults.so \
		faults-without-allocator.so
	./units$(EXEEXT)
	$(in_tests) $(no_site_file) $(PYTHON) -m pytest -q -rs $(PYTEST_FLAGS) $(SUITES)

fuzzers: libgitbox.a
	for target in mail notice template; do \
	    $(COMPILE) -I$(srcdir) $(LDFLAGS) -fsanitize=fuzzer -o fuzz-$$target \
	        $(srcdir)/tests/fuzz/$$target.c libgitbox.a $(LIBS) || exit; \
	done

bench: gitbox-filter$(EXEEXT) gitbox-filter-imap$(EXEEXT)
	$(in_tests) PYTHONPATH=tests $(PYTHON) -m bench $(BENCH_FLAGS)

.PHONY: fuzzers bench

CLEANFILES += faults.so faults-without-allocator.so fuzz-mail fuzz-notice fuzz-template
EXTRA_DIST += pytest.ini tests/bench tests/build tests/conftest.py tests/corpus tests/coverage \
	tests/fuzz tests/hosts tests/ledgers tests/reliability tests/run tests/scenarios tests/support \
	tests/unpack-cyrus tests/with-trixie

dist-hook:
	find $(distdir) \( -name __pycache__ -o -name .deps -o -name .dirstamp -o -name '*.o' \) \
	    -prune -exec rm -rf {} +
