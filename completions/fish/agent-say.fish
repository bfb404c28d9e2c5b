# Made by man/update from the command's declaration.
complete -c agent-say -s m -l message -r -d 'what to tell it'
complete -c agent-say -s C -l directory -r -d 'run as if started in DIR'
complete -c agent-say -l json -d 'print JSON on a terminal too'
complete -c agent-say -s h -l help -d 'print this help'
complete -c agent-say -l version -d 'print the version'
complete -c agent-say -l describe -d 'print the command\'s declaration as JSON'
complete -c agent-say -f -a '(ticket-list --json 2>/dev/null | string replace -r \'^\\{"id":"([^"]*)".*\' \'$1\')'
