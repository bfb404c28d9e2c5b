# Made by man/update from the command's declaration.
complete -c billhook-review -s C -l directory -r -d 'run as if started in DIR'
complete -c billhook-review -l json -d 'print JSON on a terminal too'
complete -c billhook-review -s h -l help -d 'print this help'
complete -c billhook-review -l version -d 'print the version'
complete -c billhook-review -l describe -d 'print the command\'s declaration as JSON'
complete -c billhook-review -f -a '(ticket-list --json 2>/dev/null | string replace -r \'^\\{"id":"([^"]*)".*\' \'$1\')'
