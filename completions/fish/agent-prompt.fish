# Made by man/update from the command's declaration.
complete -c agent-prompt -s C -l directory -r -d 'run as if started in DIR'
complete -c agent-prompt -l json -d 'print JSON on a terminal too'
complete -c agent-prompt -s h -l help -d 'print this help'
complete -c agent-prompt -l version -d 'print the version'
complete -c agent-prompt -l describe -d 'print the command\'s declaration as JSON'
complete -c agent-prompt -f -a '(ticket-list --json 2>/dev/null | string replace -r \'^\\{"id":"([^"]*)".*\' \'$1\')'
