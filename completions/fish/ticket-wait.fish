# Made by man/update from the command's declaration.
complete -c ticket-wait -s t -l timeout -r -d 'give up after this long, over all the tickets'
complete -c ticket-wait -s C -l directory -r -d 'run as if started in DIR'
complete -c ticket-wait -l json -d 'print JSON on a terminal too'
complete -c ticket-wait -s h -l help -d 'print this help'
complete -c ticket-wait -l version -d 'print the version'
complete -c ticket-wait -l describe -d 'print the command\'s declaration as JSON'
complete -c ticket-wait -f -a '(ticket-list --json 2>/dev/null | string replace -r \'^\\{"id":"([^"]*)".*\' \'$1\')'
