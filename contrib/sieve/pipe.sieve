# gitbox-filter stores the robots' mail in the Maildir itself. It needs Maildir storage, and it
# passes by Dovecot's quota. Put this above your list rules. If the program is missing or fails,
# Dovecot keeps the mail in the inbox: never add :try here, which would lose it.
# An administrator must enable it first: see dovecot-*.conf.

require ["vnd.dovecot.pipe", "body"];

# With more `sources`, add notifications@github.com and jira@apache.org. Whatever these addresses
# send that is no notice goes to the inbox, so GitBox's mail about Actions is left out here.
if allof (address :is "from" ["git@apache.org", "git@git.apache.org"],
          not body :text :contains "The GitHub Actions job \"") {
    pipe "gitbox-filter" ["deliver"];
    stop;
}
