# Made by man/update from the command's declaration.
complete -c wt-list -l disk -d 'measure the space that each takes'
complete -c wt-list -l path -d 'print only their paths, as text'
complete -c wt-list -s C -l directory -r -d 'run as if started in DIR'
complete -c wt-list -l json -d 'print JSON on a terminal too'
complete -c wt-list -s h -l help -d 'print this help'
complete -c wt-list -l version -d 'print the version'
complete -c wt-list -l describe -d 'print the command\'s declaration as JSON'
complete -c wt-list -f -a '(ticket-list --json 2>/dev/null | string replace -r \'^\\{"id":"([^"]*)".*\' \'$1\')'
