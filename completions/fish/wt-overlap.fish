# Made by man/update from the command's declaration.
complete -c wt-overlap -l conflicts -d 'leave out the pairs that would merge cleanly'
complete -c wt-overlap -s C -l directory -r -d 'run as if started in DIR'
complete -c wt-overlap -l json -d 'print JSON on a terminal too'
complete -c wt-overlap -s h -l help -d 'print this help'
complete -c wt-overlap -l version -d 'print the version'
complete -c wt-overlap -l describe -d 'print the command\'s declaration as JSON'
complete -c wt-overlap -f -a '(ticket-list --json 2>/dev/null | string replace -r \'^\\{"id":"([^"]*)".*\' \'$1\')'
