libgitbox_a_SOURCES += \
	filter/decide/copy.c \
	filter/decide/doubt.c \
	filter/decide/finding.c \
	filter/decide/headers.c \
	filter/decide/keep.c \
	filter/decide/others.c \
	filter/decide/plan.c \
	filter/decide/plan.h \
	filter/decide/reach.c \
	filter/decide/restore.c \
	filter/decide/settle.c \
	filter/decide/step.c \
	filter/decide/swept.c \
	filter/decide/verdict.c
