# Made by man/update from the command's declaration.
complete -c billhook-revert -l dry-run -d 'only show what would change'
complete -c billhook-revert -s C -l directory -r -d 'run as if started in DIR'
complete -c billhook-revert -l json -d 'print JSON on a terminal too'
complete -c billhook-revert -s h -l help -d 'print this help'
complete -c billhook-revert -l version -d 'print the version'
complete -c billhook-revert -l describe -d 'print the command\'s declaration as JSON'
complete -c billhook-revert -f -a '(ticket-list --json 2>/dev/null | string replace -r \'^\\{"id":"([^"]*)".*\' \'$1\')'
