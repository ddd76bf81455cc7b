libgitbox_a_SOURCES += \
	filter/ledger/copies.c \
	filter/ledger/doubts.c \
	filter/ledger/due.c \
	filter/ledger/facts.c \
	filter/ledger/filing.c \
	filter/ledger/internal.h \
	filter/ledger/journal.c \
	filter/ledger/limit.c \
	filter/ledger/memo.c \
	filter/ledger/migrate.c \
	filter/ledger/notes.c \
	filter/ledger/open.c \
	filter/ledger/originals.c \
	filter/ledger/queries.c \
	filter/ledger/room.c \
	filter/ledger/schema.c \
	filter/ledger/sql.c \
	filter/ledger/sql.h \
	filter/ledger/threads.c \
	filter/ledger/timeline.c \
	filter/ledger/transaction.c \
	filter/ledger/unlearn.c \
	filter/ledger/upkeep.c
