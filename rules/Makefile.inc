libgitbox_a_SOURCES += \
	rules/account.c \
	rules/actions.c \
	rules/advice.c \
	rules/aliases.c \
	rules/conditions.c \
	rules/engine.c \
	rules/folders.c \
	rules/group.c \
	rules/identity.c \
	rules/latest.c \
	rules/latest.h \
	rules/load.c \
	rules/marks.c \
	rules/pattern.c \
	rules/pattern.h \
	rules/review.c \
	rules/schema.h \
	rules/selftest.c \
	rules/settings.c \
	rules/syntax.c \
	rules/teams.c \
	rules/template.c \
	rules/template.h \
	rules/trust.c \
	rules/turn.c \
	rules/value.c \
	rules/warnings.c
