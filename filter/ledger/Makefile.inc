libgitbox_a_SOURCES += \
	filter/ledger/agenda.c \
	filter/ledger/backlog.c \
	filter/ledger/copies.c \
	filter/ledger/facts.c \
	filter/ledger/filing.c \
	filter/ledger/internal.h \
	filter/ledger/journal.c \
	filter/ledger/limit.c \
	filter/ledger/memo.c \
	filter/ledger/open.c \
	filter/ledger/queries.c \
	filter/ledger/schema.c \
	filter/ledger/sql.c \
	filter/ledger/sql.h \
	filter/ledger/threads.c \
	filter/ledger/timeline.c \
	filter/ledger/transaction.c \
	filter/ledger/upkeep.c
