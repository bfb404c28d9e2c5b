# Made by man/update from the command's declaration.
complete -c wt-salvage -s C -l directory -r -d 'run as if started in DIR'
complete -c wt-salvage -l json -d 'print JSON on a terminal too'
complete -c wt-salvage -s h -l help -d 'print this help'
complete -c wt-salvage -l version -d 'print the version'
complete -c wt-salvage -l describe -d 'print the command\'s declaration as JSON'
complete -c wt-salvage -f -a '(ticket-list --json 2>/dev/null | string replace -r \'^\\{"id":"([^"]*)".*\' \'$1\')'
