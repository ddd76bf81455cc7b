/* Mail about apache/kite#7 in each sender's layout, as string literals for tables of cases. */
#ifndef GITBOX_UNITS_MAILS_H
#define GITBOX_UNITS_MAILS_H

#define PULL "https://github.com/apache/kite/pull/7"

#define FROM_GITBOX "From: GitBox <git@apache.org>\nSubject: Re: [PR] Tune it [kite]\n"
#define GITBOX_FOOTER "\n-- \nThis is an automated message from the Apache Git Service.\nLog on.\n"
#define LIST_TRAILER                                                            \
    "\n---------------------------------------------------------------------\n" \
    "To unsubscribe, e-mail: dev-unsubscribe@kite.example.org\n"

#define GITBOX_BODY(lead, anchor, text) lead "\nURL: " PULL anchor "\n\n" text "\n"
#define GITBOX(lead, anchor, text) FROM_GITBOX "\n" GITBOX_BODY(lead, anchor, text) GITBOX_FOOTER
#define COMMENT(text) GITBOX("ann commented on PR #7:", "#issuecomment-1", text)
#define REVIEW(text) GITBOX("bob commented on code in PR #7:", "#discussion_r2", text)
#define HEADING(path) "##########\n" path "\n##########\n"
#define BLOCK(path, text) HEADING(path ":") "@@ -1 +1 @@\n+new\n\nReview Comment:\n   " text "\n\n"

#define MIRROR(phrase, anchor, text)                                                           \
    "From: ann <git@git.apache.org>\nSubject: [GitHub] kite issue #7: Tune it\n\nGithub user " \
    "ann " phrase "\n\n    " PULL anchor "\n  \n" text "\n"

#define DISCUSSION(phrase, anchor, text)                                \
    FROM_GITBOX "\nGitHub user ann " phrase ": Tune it\n\n" text "\n\n" \
                "GitHub link: https://github.com/apache/kite/discussions/7" anchor "\n\n----\n"

/* `id` is the Message-ID between the repository and the "@". */
#define FROM_GITHUB(id)                                                                  \
    "From: Ann <notifications@github.com>\nSubject: Re: [apache/kite] Tune it (PR #7)\n" \
    "Message-ID: <apache/kite/" id "@github.com>\n"
#define GITHUB(id, anchor, text) \
    FROM_GITHUB(id) "X-GitHub-Sender: ann\n\n" text "\n\n-- \nView it on GitHub:\n" PULL anchor "\n"

#define FROM_JIRA "From: Jira <jira@apache.org>\nSubject: [jira] (KITE-1) A ticket\n"
#define JIRA_COMMENT "ASF GitHub Bot commented on KITE-1:\n-----------\n\n"
#define JIRA(text)                                                                            \
    FROM_JIRA "\n    [ https://issues.example.org/KITE-1 ] \n\n" text "\n> A ticket\n> ---\n" \
              "\n\n--\nThis message was sent by Atlassian Jira\n(v8)\n"

#endif
