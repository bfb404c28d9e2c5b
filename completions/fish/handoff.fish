# Made by man/update from the command's declaration.
complete -c handoff -l to -r -d 'a role, review or done, instead of the role\'s next'
complete -c handoff -l reject -r -d 'send the work back, with this reason in the next prompt'
complete -c handoff -s C -l directory -r -d 'run as if started in DIR'
complete -c handoff -l json -d 'print JSON on a terminal too'
complete -c handoff -s h -l help -d 'print this help'
complete -c handoff -l version -d 'print the version'
complete -c handoff -l describe -d 'print the command\'s declaration as JSON'
complete -c handoff -f -a '(ticket-list --json 2>/dev/null | string replace -r \'^\\{"id":"([^"]*)".*\' \'$1\')'
