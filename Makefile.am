AM_CPPFLAGS = -include config.h -I$(srcdir)/filter -I$(srcdir)
AM_CFLAGS = -std=c11 $(WARNING_CFLAGS) $(HARDENING_CFLAGS)
AM_LDFLAGS = $(HARDENING_LDFLAGS) $(LEAN_LDFLAGS)
ARFLAGS = cr

# Everything but the command line, so that unit tests and fuzzers can link it.
noinst_LIBRARIES = libgitbox.a
libgitbox_a_SOURCES = \
	filter/base/arena.c \
	filter/base/arena.h \
	filter/base/complain.c \
	filter/base/complain.h \
	filter/base/digest.c \
	filter/base/digest.h \
	filter/base/file.c \
	filter/base/file.h \
	filter/base/lock.c \
	filter/base/lock.h \
	filter/base/names.c \
	filter/base/names.h \
	filter/base/patience.c \
	filter/base/patience.h \
	filter/base/progress.c \
	filter/base/progress.h \
	filter/base/span.c \
	filter/base/span.h \
	filter/base/text.c \
	filter/base/text.h \
	filter/decide/copy.c \
	filter/decide/copy.h \
	filter/decide/verdict.c \
	filter/decide/verdict.h \
	filter/ledger/copies.c \
	filter/ledger/journal.c \
	filter/ledger/journal.h \
	filter/ledger/ledger.h \
	filter/ledger/open.c \
	filter/ledger/reports.c \
	filter/ledger/reports.h \
	filter/ledger/schema.c \
	filter/ledger/sql.c \
	filter/ledger/sql.h \
	filter/ledger/threads.c \
	filter/ledger/threads.h \
	filter/ledger/upkeep.c \
	filter/mail/body.c \
	filter/mail/date.c \
	filter/mail/folder.c \
	filter/mail/folder.h \
	filter/mail/header.c \
	filter/mail/labels.c \
	filter/mail/labels.h \
	filter/mail/mail.h \
	filter/mail/mbox.c \
	filter/mail/mbox.h \
	filter/mail/spool.c \
	filter/mail/spool.h \
	filter/mail/stamp.c \
	filter/mail/stamp.h \
	filter/notice/discussion.c \
	filter/notice/gitbox.c \
	filter/notice/github.c \
	filter/notice/jira.c \
	filter/notice/layout.c \
	filter/notice/link.c \
	filter/notice/mentions.c \
	filter/notice/mirror.c \
	filter/notice/notice.c \
	filter/notice/notice.h \
	filter/notice/recognise.c \
	filter/notice/review.c \
	filter/notice/sender.h \
	filter/notice/thread.c \
	filter/notice/thread.h \
	filter/notice/title.c \
	filter/store/doveadm.c \
	filter/store/doveadm.h \
	filter/store/maildir/internal.h \
	filter/store/maildir/keywords.c \
	filter/store/maildir/listing.c \
	filter/store/maildir/maildir.c \
	filter/store/maildir/maildir.h \
	filter/store/maildir/mailfile.c \
	filter/store/maildir/move.c \
	filter/store/maildir/subscribe.c \
	filter/work/announce.c \
	filter/work/batch.c \
	filter/work/bulk.h \
	filter/work/delivery.c \
	filter/work/delivery.h \
	filter/work/holdings.c \
	filter/work/holdings.h \
	filter/work/import.c \
	filter/work/mover.c \
	filter/work/pipeline.c \
	filter/work/pipeline.h \
	filter/work/retire.c \
	filter/work/retire.h \
	filter/work/retire_hosted.c \
	filter/work/session.c \
	filter/work/survey.c \
	filter/work/sweep.c \
	filter/work/sweep.h \
	filter/work/tidy.c \
	filter/work/undo.c \
	rules/actions.c \
	rules/conditions.c \
	rules/config.h \
	rules/engine.c \
	rules/group.c \
	rules/identity.c \
	rules/load.c \
	rules/marks.c \
	rules/marks.h \
	rules/pattern.c \
	rules/pattern.h \
	rules/reach.c \
	rules/rules.h \
	rules/schema.h \
	rules/selftest.c \
	rules/settings.c \
	rules/syntax.c \
	rules/template.c \
	rules/template.h \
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
