# Made by man/update from the command's declaration.
complete -c wt-push -l dry-run -d 'only say whether this machine has work of it to push'
complete -c wt-push -l force -d 'work on a draft, blocked, deferred or paused ticket too'
complete -c wt-push -s C -l directory -r -d 'run as if started in DIR'
complete -c wt-push -l json -d 'print JSON on a terminal too'
complete -c wt-push -s h -l help -d 'print this help'
complete -c wt-push -l version -d 'print the version'
complete -c wt-push -l describe -d 'print the command\'s declaration as JSON'
complete -c wt-push -f -a '(ticket-list --json 2>/dev/null | string replace -r \'^\\{"id":"([^"]*)".*\' \'$1\')'
