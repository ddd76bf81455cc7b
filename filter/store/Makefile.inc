libgitbox_a_SOURCES += \
	filter/store/doveadm.c \
	filter/store/dryrun.c \
	filter/store/dryrun_file.c \
	filter/store/dryrun_file.h \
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
	filter/store/sources.c
