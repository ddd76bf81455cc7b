libgitbox_a_SOURCES += \
	filter/report/board.c \
	filter/report/comment.c \
	filter/report/digest.c \
	filter/report/explain.c \
	filter/report/explain.h \
	filter/report/explain_json.c \
	filter/report/explain_text.c \
	filter/report/history.c \
	filter/report/log.c \
	filter/report/matches.c \
	filter/report/nearest.c \
	filter/report/output.c \
	filter/report/preview.c \
	filter/report/replies.c \
	filter/report/review.c \
	filter/report/search.c \
	filter/report/server.c \
	filter/report/show.c \
	filter/report/stats.c \
	filter/report/status.c \
	filter/report/summary.c \
	filter/report/tags.c \
	filter/report/threads.c \
	filter/report/transcript.c \
	filter/report/transcript.h \
	filter/report/unread.c \
	filter/report/worddiff.c
