AM_CPPFLAGS = -include config.h -I$(srcdir)/filter -I$(srcdir) \
	-DBINDIR='"$(bindir)"' -DPKGLIBEXECDIR='"$(pkglibexecdir)"' -DSIEVEDIR='"$(sievedir)"'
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
	filter/base/table.c \
	filter/base/table.h \
	filter/base/text.c \
	filter/base/text.h \
	filter/decide/copy.c \
	filter/decide/copy.h \
	filter/decide/headers.c \
	filter/decide/headers.h \
	filter/decide/plan.c \
	filter/decide/plan.h \
	filter/decide/settle.c \
	filter/decide/settle.h \
	filter/decide/step.c \
	filter/decide/step.h \
	filter/decide/transcript.c \
	filter/decide/transcript.h \
	filter/decide/verdict.c \
	filter/decide/verdict.h \
	filter/ledger/agenda.c \
	filter/ledger/backlog.c \
	filter/ledger/backlog.h \
	filter/ledger/copies.c \
	filter/ledger/facts.c \
	filter/ledger/filing.c \
	filter/ledger/internal.h \
	filter/ledger/journal.c \
	filter/ledger/journal.h \
	filter/ledger/ledger.h \
	filter/ledger/limit.c \
	filter/ledger/memo.c \
	filter/ledger/open.c \
	filter/ledger/queries.c \
	filter/ledger/queries.h \
	filter/ledger/schema.c \
	filter/ledger/sql.c \
	filter/ledger/sql.h \
	filter/ledger/threads.c \
	filter/ledger/timeline.c \
	filter/ledger/transaction.c \
	filter/ledger/upkeep.c \
	filter/mail/account.h \
	filter/mail/body.c \
	filter/mail/date.c \
	filter/mail/decode.c \
	filter/mail/decode.h \
	filter/mail/fingerprint.c \
	filter/mail/fingerprint.h \
	filter/mail/folder.c \
	filter/mail/folder.h \
	filter/mail/header.c \
	filter/mail/hosting.h \
	filter/mail/html.c \
	filter/mail/labels.c \
	filter/mail/labels.h \
	filter/mail/mail.h \
	filter/mail/mbox.c \
	filter/mail/mbox.h \
	filter/mail/place.c \
	filter/mail/place.h \
	filter/mail/saved.c \
	filter/mail/saved.h \
	filter/mail/scan.c \
	filter/mail/scan.h \
	filter/mail/separator.c \
	filter/mail/separator.h \
	filter/mail/spool.c \
	filter/mail/spool.h \
	filter/mail/stamp.c \
	filter/mail/stamp.h \
	filter/notice/complete.c \
	filter/notice/discussion.c \
	filter/notice/gateway.h \
	filter/notice/gateway_header.c \
	filter/notice/gateway_links.c \
	filter/notice/gateway_warning.c \
	filter/notice/gerrit.c \
	filter/notice/gerrit_content.c \
	filter/notice/gitbox.c \
	filter/notice/gitea.c \
	filter/notice/github.c \
	filter/notice/gitlab.c \
	filter/notice/jira.c \
	filter/notice/key.c \
	filter/notice/key.h \
	filter/notice/layout.c \
	filter/notice/link.c \
	filter/notice/link.h \
	filter/notice/mentions.c \
	filter/notice/mirror.c \
	filter/notice/notice.c \
	filter/notice/notice.h \
	filter/notice/person.c \
	filter/notice/person.h \
	filter/notice/recognise.c \
	filter/notice/review.c \
	filter/notice/sender.h \
	filter/notice/thread.c \
	filter/notice/thread.h \
	filter/notice/timeline.c \
	filter/notice/timeline.h \
	filter/notice/title.c \
	filter/report/board.c \
	filter/report/board.h \
	filter/report/digest.c \
	filter/report/explain.c \
	filter/report/explain.h \
	filter/report/explain_json.c \
	filter/report/explain_text.c \
	filter/report/history.c \
	filter/report/log.c \
	filter/report/matches.c \
	filter/report/nearest.c \
	filter/report/output.c \
	filter/report/output.h \
	filter/report/preview.c \
	filter/report/report.h \
	filter/report/server.c \
	filter/report/show.c \
	filter/report/stats.c \
	filter/report/status.c \
	filter/report/summary.c \
	filter/report/tags.c \
	filter/report/threads.c \
	filter/report/worddiff.c \
	filter/store/doveadm.c \
	filter/store/maildir/find.c \
	filter/store/maildir/folders.c \
	filter/store/maildir/keywords.c \
	filter/store/maildir/maildir.h \
	filter/store/maildir/mailfile.c \
	filter/store/maildir/move.c \
	filter/store/maildir/put.c \
	filter/store/maildir/store.c \
	filter/store/maildir/subscribe.c \
	filter/store/maildir/walk.c \
	filter/store/rehearsal.c \
	filter/store/shelf.c \
	filter/store/shelf.h \
	filter/store/store.h \
	filter/work/adopt.c \
	filter/work/apply.c \
	filter/work/apply.h \
	filter/work/attention.c \
	filter/work/attention.h \
	filter/work/collapse.c \
	filter/work/collapse.h \
	filter/work/finder.c \
	filter/work/finder.h \
	filter/work/holdings.c \
	filter/work/holdings.h \
	filter/work/import.c \
	filter/work/import.h \
	filter/work/intake.c \
	filter/work/intake.h \
	filter/work/mutes.c \
	filter/work/mutes.h \
	filter/work/planner.c \
	filter/work/planner.h \
	filter/work/receive.c \
	filter/work/receive.h \
	filter/work/recover.c \
	filter/work/refile.c \
	filter/work/refile.h \
	filter/work/retire.c \
	filter/work/retire.h \
	filter/work/review.c \
	filter/work/session.c \
	filter/work/session.h \
	filter/work/sources.c \
	filter/work/sources.h \
	filter/work/summary.c \
	filter/work/summary.h \
	filter/work/survey.c \
	filter/work/survey.h \
	filter/work/sweep.c \
	filter/work/sweep.h \
	filter/work/trial.c \
	filter/work/undo.c \
	filter/work/visit.c \
	filter/work/visit.h \
	rules/account.c \
	rules/actions.c \
	rules/advice.c \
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
	rules/turn.c \
	rules/turn.h \
	rules/value.c

bin_PROGRAMS = gitbox-filter
cli_sources = \
	filter/cli/ask.c \
	filter/cli/check.c \
	filter/cli/cli.h \
	filter/cli/collapse.c \
	filter/cli/deliver.c \
	filter/cli/filter.c \
	filter/cli/import.c \
	filter/cli/init.c \
	filter/cli/init_imap.c \
	filter/cli/input.c \
	filter/cli/main.c \
	filter/cli/mark.c \
	filter/cli/options.c \
	filter/cli/pager.c \
	filter/cli/provider.c \
	filter/cli/provider.h \
	filter/cli/prune.c \
	filter/cli/retire.c \
	filter/cli/start.c \
	filter/cli/status.c \
	filter/cli/sweep.c \
	filter/cli/undo.c \
	filter/cli/watch.c
gitbox_filter_SOURCES = $(cli_sources) filter/cli/handover.c filter/cli/libm.c
nodist_gitbox_filter_SOURCES = embedded.c
gitbox_filter_LDADD = libgitbox.a

# They hold the directories above.
filter/cli/handover.$(OBJEXT) filter/cli/init.$(OBJEXT): Makefile

# The same program, with IMAP and TLS. The first hands over to it.
pkglibexec_PROGRAMS = gitbox-filter-imap
gitbox_filter_imap_SOURCES = \
	$(cli_sources) \
	filter/cli/hosted.c \
	filter/store/imap/apply.c \
	filter/store/imap/arrivals.c \
	filter/store/imap/bounds.h \
	filter/store/imap/cache.c \
	filter/store/imap/cache.h \
	filter/store/imap/channel.c \
	filter/store/imap/channel.h \
	filter/store/imap/client.c \
	filter/store/imap/client.h \
	filter/store/imap/dial.c \
	filter/store/imap/fetch.c \
	filter/store/imap/folders.c \
	filter/store/imap/grammar.c \
	filter/store/imap/imap.c \
	filter/store/imap/imap.h \
	filter/store/imap/internal.h \
	filter/store/imap/label.c \
	filter/store/imap/list.c \
	filter/store/imap/locate.c \
	filter/store/imap/login.c \
	filter/store/imap/move.c \
	filter/store/imap/put.c \
	filter/store/imap/read.c \
	filter/store/imap/response.c \
	filter/store/imap/response.h \
	filter/store/imap/secret.c \
	filter/store/imap/select.c \
	filter/store/imap/ticket.h \
	filter/store/imap/uids.c \
	filter/store/imap/wait.c \
	filter/work/hosted.c \
	filter/work/hosted.h \
	filter/work/reload.c \
	filter/work/reload.h \
	filter/work/round.c \
	filter/work/round.h \
	filter/work/watch.c \
	filter/work/watch.h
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
EXTRA_DIST = LICENSE filter/cli/embed.sh contrib

dist_man_MANS = docs/gitbox-filter.1 docs/gitbox-filter.conf.5
dist_doc_DATA = README.md
manualdir = $(docdir)/docs
dist_manual_DATA = docs/architecture.md docs/clients.md docs/contract.md docs/cookbook.md \
	docs/forges.md docs/formats.md docs/hosts.md docs/imap.md docs/install.md docs/ledger.md \
	docs/mailboxes.md docs/performance.md docs/reliability.md docs/rules.md docs/status.md

bashcompletiondir = $(datadir)/bash-completion/completions
bashcompletion_DATA = contrib/completions/gitbox-filter
zshcompletion_DATA = contrib/completions/_gitbox-filter

recipe_dirs = fetchmail getmail maildrop mbsync mutt notmuch postfix procmail sieve
sieve_dirs = sieve-filter sieve-pipe
unit = $(DESTDIR)$(systemduserunitdir)/gitbox-filter.service

install-data-local:
	for dir in $(recipe_dirs); do \
	    $(MKDIR_P) "$(DESTDIR)$(pkgdatadir)/$$dir" && \
	    $(INSTALL_DATA) $(srcdir)/contrib/$$dir/* "$(DESTDIR)$(pkgdatadir)/$$dir" || exit; \
	done
	for file in dovecot-2.3.conf dovecot-2.4.conf; do \
	    sed 's|/usr/lib/dovecot|$(sievedir)|' $(srcdir)/contrib/sieve/$$file \
	        >"$(DESTDIR)$(pkgdatadir)/sieve/$$file" || exit; \
	done
	chmod 755 "$(DESTDIR)$(pkgdatadir)/notmuch/post-new"
	$(MKDIR_P) "$(DESTDIR)$(systemduserunitdir)"
	sed 's|[@]bindir@|$(bindir)|' $(srcdir)/contrib/systemd/gitbox-filter.service.in >"$(unit)"
	chmod 644 "$(unit)"

## Sieve runs only programs that are in its own directories.
install-exec-hook:
	for dir in $(sieve_dirs); do \
	    $(MKDIR_P) "$(DESTDIR)$(sievedir)/$$dir" && \
	    rm -f "$(DESTDIR)$(sievedir)/$$dir/gitbox-filter" && \
	    $(LN_S) "$(bindir)/gitbox-filter" "$(DESTDIR)$(sievedir)/$$dir/gitbox-filter" || exit; \
	done

uninstall-local:
	rm -f "$(unit)"
	for dir in $(sieve_dirs); do rm -f "$(DESTDIR)$(sievedir)/$$dir/gitbox-filter"; done
	for dir in $(recipe_dirs); do \
	    for file in $(srcdir)/contrib/$$dir/*; do \
	        rm -f "$(DESTDIR)$(pkgdatadir)/$$dir/$${file##*/}"; \
	    done; \
	done

include tests/Makefile.inc
