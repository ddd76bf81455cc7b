libgitbox_a_SOURCES += \
	filter/base/arena.c \
	filter/base/complain.c \
	filter/base/digest.c \
	filter/base/file.c \
	filter/base/lock.c \
	filter/base/names.c \
	filter/base/progress.c \
	filter/base/span.c \
	filter/base/table.c \
	filter/base/text.c \
	filter/base/timeout.c
