# Made by man/update from the command's declaration.
complete -c ticket-show -l diff -d 'with its change, and the commit that this is of'
complete -c ticket-show -l gate-log -d 'with the end of its latest gate\'s log'
complete -c ticket-show -s C -l directory -r -d 'run as if started in DIR'
complete -c ticket-show -l json -d 'print JSON on a terminal too'
complete -c ticket-show -s h -l help -d 'print this help'
complete -c ticket-show -l version -d 'print the version'
complete -c ticket-show -l describe -d 'print the command\'s declaration as JSON'
complete -c ticket-show -f -a '(ticket-list --json 2>/dev/null | string replace -r \'^\\{"id":"([^"]*)".*\' \'$1\')'
