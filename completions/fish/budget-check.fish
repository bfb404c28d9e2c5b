# Made by man/update from the command's declaration.
complete -c budget-check -l any -d 'read no records, and say whether any run could start'
complete -c budget-check -s C -l directory -r -d 'run as if started in DIR'
complete -c budget-check -l json -d 'print JSON on a terminal too'
complete -c budget-check -s h -l help -d 'print this help'
complete -c budget-check -l version -d 'print the version'
complete -c budget-check -l describe -d 'print the command\'s declaration as JSON'
complete -c budget-check -f -a '(ticket-list --json 2>/dev/null | string replace -r \'^\\{"id":"([^"]*)".*\' \'$1\')'
