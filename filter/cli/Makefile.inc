cli_sources = \
	filter/cli/ask.c \
	filter/cli/check.c \
	filter/cli/cli.h \
	filter/cli/collapse.c \
	filter/cli/deliver.c \
	filter/cli/filter.c \
	filter/cli/import.c \
	filter/cli/init.c \
	filter/cli/init.h \
	filter/cli/init_imap.c \
	filter/cli/input.c \
	filter/cli/main.c \
	filter/cli/mark.c \
	filter/cli/options.c \
	filter/cli/options.h \
	filter/cli/owner.c \
	filter/cli/owner.h \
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
