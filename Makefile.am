AM_CPPFLAGS = -include config.h -I$(srcdir)/include
AM_CFLAGS = -std=c11 $(WARNING_CFLAGS) $(HARDENING_CFLAGS)
AM_LDFLAGS = $(HARDENING_LDFLAGS) $(LEAN_LDFLAGS)
ARFLAGS = cr

# Everything but the command line, so that unit tests and fuzzers can link it.
noinst_LIBRARIES = libgitbox.a
libgitbox_a_SOURCES = \
	filter/announce.c \
	filter/base/arena.c \
	filter/base/complain.c \
	filter/base/digest.c \
	filter/base/file.c \
	filter/base/lock.c \
	filter/base/names.c \
	filter/base/patience.c \
	filter/base/progress.c \
	filter/base/span.c \
	filter/base/text.c \
	filter/bulk/batch.c \
	filter/bulk/holdings.c \
	filter/bulk/holdings.h \
	filter/bulk/import.c \
	filter/bulk/mover.c \
	filter/bulk/survey.c \
	filter/bulk/sweep.c \
	filter/bulk/sweep.h \
	filter/bulk/tidy.c \
	filter/bulk/undo.c \
	filter/copy.c \
	filter/delivery.c \
	filter/ledger/copies.c \
	filter/ledger/journal.c \
	filter/ledger/open.c \
	filter/ledger/reports.c \
	filter/ledger/schema.c \
	filter/ledger/sql.c \
	filter/ledger/sql.h \
	filter/ledger/threads.c \
	filter/ledger/threads.h \
	filter/ledger/upkeep.c \
	filter/mail/body.c \
	filter/mail/date.c \
	filter/mail/header.c \
	filter/mail/spool.c \
	filter/mail/stamp.c \
	filter/mailbox/doveadm.c \
	filter/mailbox/folder.c \
	filter/mailbox/internal.h \
	filter/mailbox/keywords.c \
	filter/mailbox/labels.c \
	filter/mailbox/listing.c \
	filter/mailbox/maildir.c \
	filter/mailbox/mailfile.c \
	filter/mailbox/mbox.c \
	filter/mailbox/move.c \
	filter/mailbox/subscribe.c \
	filter/notice/discussion.c \
	filter/notice/gitbox.c \
	filter/notice/github.c \
	filter/notice/jira.c \
	filter/notice/layout.c \
	filter/notice/link.c \
	filter/notice/mentions.c \
	filter/notice/mirror.c \
	filter/notice/notice.c \
	filter/notice/recognise.c \
	filter/notice/review.c \
	filter/notice/sender.h \
	filter/notice/title.c \
	filter/pipeline.c \
	filter/retire.c \
	filter/retire_hosted.c \
	filter/session.c \
	filter/thread.c \
	filter/verdict.c \
	include/gitbox/arena.h \
	include/gitbox/bulk.h \
	include/gitbox/complain.h \
	include/gitbox/config.h \
	include/gitbox/copy.h \
	include/gitbox/delivery.h \
	include/gitbox/digest.h \
	include/gitbox/doveadm.h \
	include/gitbox/file.h \
	include/gitbox/folder.h \
	include/gitbox/journal.h \
	include/gitbox/labels.h \
	include/gitbox/ledger.h \
	include/gitbox/lock.h \
	include/gitbox/mail.h \
	include/gitbox/maildir.h \
	include/gitbox/marks.h \
	include/gitbox/mbox.h \
	include/gitbox/names.h \
	include/gitbox/notice.h \
	include/gitbox/patience.h \
	include/gitbox/pattern.h \
	include/gitbox/pipeline.h \
	include/gitbox/progress.h \
	include/gitbox/reports.h \
	include/gitbox/retire.h \
	include/gitbox/rules.h \
	include/gitbox/span.h \
	include/gitbox/spool.h \
	include/gitbox/stamp.h \
	include/gitbox/template.h \
	include/gitbox/text.h \
	include/gitbox/thread.h \
	include/gitbox/verdict.h \
	rules/actions.c \
	rules/conditions.c \
	rules/engine.c \
	rules/group.c \
	rules/identity.c \
	rules/load.c \
	rules/marks.c \
	rules/pattern.c \
	rules/reach.c \
	rules/schema.h \
	rules/selftest.c \
	rules/settings.c \
	rules/syntax.c \
	rules/template.c \
	rules/value.c

bin_PROGRAMS = gitbox-filter
gitbox_filter_SOURCES = \
	filter/cli/check.c \
	filter/cli/cli.h \
	filter/cli/deliver.c \
	filter/cli/explain.c \
	filter/cli/explain.h \
	filter/cli/explain_json.c \
	filter/cli/explain_text.c \
	filter/cli/filter.c \
	filter/cli/history.c \
	filter/cli/import.c \
	filter/cli/init.c \
	filter/cli/input.c \
	filter/cli/main.c \
	filter/cli/mark.c \
	filter/cli/options.c \
	filter/cli/output.c \
	filter/cli/prune.c \
	filter/cli/retire.c \
	filter/cli/start.c \
	filter/cli/stats.c \
	filter/cli/summary.c \
	filter/cli/sweep.c \
	filter/cli/tags.c \
	filter/cli/threads.c \
	filter/cli/worddiff.c
nodist_gitbox_filter_SOURCES = embedded.c
gitbox_filter_LDADD = libgitbox.a

presetdir = $(pkgdatadir)/presets
dist_preset_DATA = \
	rules/presets/archiver.conf \
	rules/presets/contributor.conf \
	rules/presets/maintainer.conf \
	rules/presets/reviewer.conf

embedded = $(dist_preset_DATA) contrib/procmail/deliver.procmailrc contrib/sieve/filter.sieve \
	contrib/sieve/dovecot-2.3.conf contrib/maildrop/deliver.mailfilter

embedded.c: filter/cli/embed.sh $(embedded)
	$(AM_V_GEN)(cd $(srcdir) && $(SHELL) filter/cli/embed.sh $(embedded)) >$@.tmp && mv $@.tmp $@

CLEANFILES = embedded.c
EXTRA_DIST = LICENSE filter/cli/embed.sh contrib

dist_man_MANS = docs/gitbox-filter.1 docs/gitbox-filter.conf.5
dist_doc_DATA = README.md
manualdir = $(docdir)/docs
dist_manual_DATA = docs/architecture.md docs/contract.md docs/cookbook.md docs/formats.md \
	docs/hosts.md docs/install.md docs/ledger.md docs/mailboxes.md docs/performance.md \
	docs/reliability.md docs/rules.md

bashcompletiondir = $(datadir)/bash-completion/completions
bashcompletion_DATA = contrib/completions/gitbox-filter
zshcompletion_DATA = contrib/completions/_gitbox-filter

recipe_dirs = fetchmail getmail maildrop mbsync mutt notmuch postfix procmail sieve
sieve_dirs = sieve-filter sieve-pipe

install-data-local:
	for dir in $(recipe_dirs); do \
	    $(MKDIR_P) "$(DESTDIR)$(pkgdatadir)/$$dir" && \
	    $(INSTALL_DATA) $(srcdir)/contrib/$$dir/* "$(DESTDIR)$(pkgdatadir)/$$dir" || exit; \
	done
	chmod 755 "$(DESTDIR)$(pkgdatadir)/notmuch/post-new"

## Sieve runs only programs that are in its own directories.
install-exec-hook:
	for dir in $(sieve_dirs); do \
	    $(MKDIR_P) "$(DESTDIR)$(sievedir)/$$dir" && \
	    rm -f "$(DESTDIR)$(sievedir)/$$dir/gitbox-filter" && \
	    $(LN_S) "$(bindir)/gitbox-filter" "$(DESTDIR)$(sievedir)/$$dir/gitbox-filter" || exit; \
	done

uninstall-local:
	for dir in $(sieve_dirs); do rm -f "$(DESTDIR)$(sievedir)/$$dir/gitbox-filter"; done
	for dir in $(recipe_dirs); do \
	    for file in $(srcdir)/contrib/$$dir/*; do \
	        rm -f "$(DESTDIR)$(pkgdatadir)/$$dir/$${file##*/}"; \
	    done; \
	done

include tests/Makefile.inc
