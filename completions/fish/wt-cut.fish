# Made by man/update from the command's declaration.
complete -c wt-cut -l restart -d 'start over from the base; the old branch and files are salvaged'
complete -c wt-cut -l force -d 'work on a draft, blocked, deferred or paused ticket too'
complete -c wt-cut -s C -l directory -r -d 'run as if started in DIR'
complete -c wt-cut -l json -d 'print JSON on a terminal too'
complete -c wt-cut -s h -l help -d 'print this help'
complete -c wt-cut -l version -d 'print the version'
complete -c wt-cut -l describe -d 'print the command\'s declaration as JSON'
complete -c wt-cut -f -a '(ticket-list --json 2>/dev/null | string replace -r \'^\\{"id":"([^"]*)".*\' \'$1\')'
