libgitbox_a_SOURCES += \
	filter/decide/copy.c \
	filter/decide/headers.c \
	filter/decide/plan.c \
	filter/decide/settle.c \
	filter/decide/step.c \
	filter/decide/verdict.c
