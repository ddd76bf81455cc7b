# Only include/ is searched, so that no layer can use the private headers of another.
AM_CPPFLAGS = -include ./config.h -I$(srcdir)/include \
	-DBINDIR='"$(bindir)"' -DPKGLIBEXECDIR='"$(pkglibexecdir)"' -DSIEVEDIR='"$(sievedir)"'
AM_CFLAGS = -std=c11 $(WARNING_CFLAGS) $(HARDENING_CFLAGS)
AM_LDFLAGS = $(HARDENING_LDFLAGS) $(LEAN_LDFLAGS)
ARFLAGS = cr

# Everything but the command line and IMAP, so that unit tests and fuzzers can link it.
noinst_LIBRARIES = libgitbox.a
libgitbox_a_SOURCES =

include filter/base/Makefile.inc
include filter/mail/Makefile.inc
include filter/notice/Makefile.inc
include rules/Makefile.inc
include filter/decide/Makefile.inc
include filter/ledger/Makefile.inc
include filter/store/Makefile.inc
include filter/store/imap/Makefile.inc
include filter/work/Makefile.inc
include filter/report/Makefile.inc
include filter/cli/Makefile.inc

bin_PROGRAMS = gitbox-filter
gitbox_filter_SOURCES = $(cli_sources) filter/cli/handover.c
nodist_gitbox_filter_SOURCES = embedded.c
gitbox_filter_LDADD = libgitbox.a

# They hold the directories above.
filter/cli/handover.$(OBJEXT) filter/cli/init.$(OBJEXT): Makefile

# The same program, with IMAP and TLS. The first hands over to it.
pkglibexec_PROGRAMS = gitbox-filter-imap
gitbox_filter_imap_SOURCES = $(cli_sources) filter/cli/hosted.c $(imap_sources)
nodist_gitbox_filter_imap_SOURCES = embedded.c
gitbox_filter_imap_LDADD = libgitbox.a $(IMAP_LIBS)

presetdir = $(pkgdatadir)/presets
dist_preset_DATA = \
	rules/presets/archiver.conf \
	rules/presets/contributor.conf \
	rules/presets/maintainer.conf \
	rules/presets/reviewer.conf

embedded = $(dist_preset_DATA) contrib/procmail/deliver.procmailrc contrib/sieve/filter.sieve \
	contrib/sieve/dovecot-2.3.conf contrib/sieve/dovecot-2.4.conf contrib/maildrop/deliver.mailfilter

embedded.c: filter/cli/embed.sh $(embedded)
	$(AM_V_GEN)(cd $(srcdir) && $(SHELL) filter/cli/embed.sh $(embedded)) >$@.tmp && mv $@.tmp $@

CLEANFILES = embedded.c
EXTRA_DIST = LICENSE include filter/cli/embed.sh contrib

dist_man_MANS = docs/gitbox-filter.1 docs/gitbox-filter.conf.5
dist_doc_DATA = README.md NEWS.md
manualdir = $(docdir)/docs
dist_manual_DATA = docs/architecture.md docs/clients.md docs/contract.md docs/cookbook.md \
	docs/forges.md docs/formats.md docs/hosts.md docs/imap.md docs/install.md docs/ledger.md \
	docs/mailboxes.md docs/performance.md docs/reliability.md docs/rules.md docs/status.md

bashcompletiondir = $(datadir)/bash-completion/completions
bashcompletion_DATA = contrib/completions/gitbox-filter
zshcompletion_DATA = contrib/completions/_gitbox-filter

recipe_dirs = fetchmail getmail maildrop mbsync mutt notmuch postfix procmail sieve
sieve_dirs = sieve-filter sieve-pipe
unit_files = gitbox-filter.service gitbox-filter@.service

install-data-local:
	for dir in $(recipe_dirs); do \
	    $(MKDIR_P) "$(DESTDIR)$(pkgdatadir)/$$dir" && \
	    $(INSTALL_DATA) $(srcdir)/contrib/$$dir/* "$(DESTDIR)$(pkgdatadir)/$$dir" || exit; \
	done
	for file in dovecot-2.3.conf dovecot-2.4.conf site-2.3.conf site-2.4.conf; do \
	    sed 's|/usr/lib/dovecot|$(sievedir)|' $(srcdir)/contrib/sieve/$$file \
	        >"$(DESTDIR)$(pkgdatadir)/sieve/$$file" || exit; \
	done
	chmod 755 "$(DESTDIR)$(pkgdatadir)/notmuch/post-new"
	$(MKDIR_P) "$(DESTDIR)$(systemduserunitdir)"
	for file in $(unit_files); do \
	    unit="$(DESTDIR)$(systemduserunitdir)/$$file"; \
	    sed 's|[@]bindir@|$(bindir)|' $(srcdir)/contrib/systemd/$$file.in >"$$unit" && \
	    chmod 644 "$$unit" || exit; \
	done

## Sieve runs only programs that are in its own directories.
install-exec-hook:
	for dir in $(sieve_dirs); do \
	    $(MKDIR_P) "$(DESTDIR)$(sievedir)/$$dir" && \
	    rm -f "$(DESTDIR)$(sievedir)/$$dir/gitbox-filter" && \
	    $(LN_S) "$(bindir)/gitbox-filter" "$(DESTDIR)$(sievedir)/$$dir/gitbox-filter" || exit; \
	done

uninstall-local:
	for file in $(unit_files); do rm -f "$(DESTDIR)$(systemduserunitdir)/$$file"; done
	for dir in $(sieve_dirs); do rm -f "$(DESTDIR)$(sievedir)/$$dir/gitbox-filter"; done
	for dir in $(recipe_dirs); do \
	    for file in $(srcdir)/contrib/$$dir/*; do \
	        rm -f "$(DESTDIR)$(pkgdatadir)/$$dir/$${file##*/}"; \
	    done; \
	done

include tests/Makefile.inc
