# One script for all users, which runs before their own: see site-*.conf. It is filter.sieve, but
# for the way out. Compile it with sievec after each change, since a delivery may not write here.

require ["vnd.dovecot.filter", "vnd.dovecot.pipe", "copy", "fileinto",
         "imap4flags", "mailbox", "variables"];

# A user opts out by making this folder. If your folders have a prefix, such as INBOX., add it.
if mailboxexists "NoGitBox" { stop; }

# Anyone can send these headers: they count only if the filter succeeded.
if allof (filter "gitbox-filter" ["filter"], exists "X-GitBox-Verdict") {
    if header :matches "X-GitBox-Flags" "*" { addflag "${1}"; }
    if header :matches "X-GitBox-Tags" "*" { addflag "${1}"; }
    if header :matches "X-GitBox-Folder" "*" {
        fileinto :create "${1}";
        pipe :copy :try "gitbox-filter" ["retire"];
        stop;
    }
    pipe :copy :try "gitbox-filter" ["retire"];
}
