# gitbox-filter adds headers, Dovecot stores the mail (in any format), and `retire` then folds the
# copy that it supersedes. Put this above your list rules, which still get all mail for which no
# folder is named. An administrator must enable it first: see dovecot-*.conf.

require ["vnd.dovecot.filter", "vnd.dovecot.pipe", "copy", "fileinto",
         "imap4flags", "mailbox", "variables"];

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
