imap_sources = \
	filter/store/imap/apply.c \
	filter/store/imap/apply.h \
	filter/store/imap/arrivals.c \
	filter/store/imap/avoid.c \
	filter/store/imap/bounds.h \
	filter/store/imap/cache.c \
	filter/store/imap/cache.h \
	filter/store/imap/channel.c \
	filter/store/imap/channel.h \
	filter/store/imap/claim.c \
	filter/store/imap/client.c \
	filter/store/imap/client.h \
	filter/store/imap/dial.c \
	filter/store/imap/doubles.c \
	filter/store/imap/fetch.c \
	filter/store/imap/folders.c \
	filter/store/imap/grammar.c \
	filter/store/imap/imap.c \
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
	filter/store/imap/uids.c \
	filter/store/imap/wait.c

## For tests/hosts/test_imap_claim.py and test_imap_link.py.
noinst_PROGRAMS = store-driver
store_driver_SOURCES = tests/store-driver.c $(imap_sources)
store_driver_LDADD = libgitbox.a $(IMAP_LIBS)
