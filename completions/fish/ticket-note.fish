# Made by man/update from the command's declaration.
complete -c ticket-note -s m -l message -r -d 'the comment'
complete -c ticket-note -s a -l attach -r -d 'keep a copy of this file with the note'
complete -c ticket-note -s C -l directory -r -d 'run as if started in DIR'
complete -c ticket-note -l json -d 'print JSON on a terminal too'
complete -c ticket-note -s h -l help -d 'print this help'
complete -c ticket-note -l version -d 'print the version'
complete -c ticket-note -l describe -d 'print the command\'s declaration as JSON'
complete -c ticket-note -f -a '(ticket-list --json 2>/dev/null | string replace -r \'^\\{"id":"([^"]*)".*\' \'$1\')'
