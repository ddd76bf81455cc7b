libgitbox_a_SOURCES += \
	filter/mail/body.c \
	filter/mail/date.c \
	filter/mail/decode.c \
	filter/mail/fingerprint.c \
	filter/mail/folder.c \
	filter/mail/header.c \
	filter/mail/hop.c \
	filter/mail/hop.h \
	filter/mail/html.c \
	filter/mail/labels.c \
	filter/mail/mbox.c \
	filter/mail/place.c \
	filter/mail/route.c \
	filter/mail/saved.c \
	filter/mail/scan.c \
	filter/mail/separator.c \
	filter/mail/separator.h \
	filter/mail/spool.c \
	filter/mail/stamp.c
