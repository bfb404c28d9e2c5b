# Made by man/update from the command's declaration.
complete -c budget-charge -l usd -r -d 'the amount; it adds to earlier charges'
complete -c budget-charge -l model -r -d 'the model that it was spent on'
complete -c budget-charge -s C -l directory -r -d 'run as if started in DIR'
complete -c budget-charge -l json -d 'print JSON on a terminal too'
complete -c budget-charge -s h -l help -d 'print this help'
complete -c budget-charge -l version -d 'print the version'
complete -c budget-charge -l describe -d 'print the command\'s declaration as JSON'
complete -c budget-charge -f -a '(ticket-list --json 2>/dev/null | string replace -r \'^\\{"id":"([^"]*)".*\' \'$1\')'
