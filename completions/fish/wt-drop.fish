# Made by man/update from the command's declaration.
complete -c wt-drop -s f -l force -d 'salvage work that no branch holds, and go on'
complete -c wt-drop -l dry-run -d 'only list what would go'
complete -c wt-drop -s C -l directory -r -d 'run as if started in DIR'
complete -c wt-drop -l json -d 'print JSON on a terminal too'
complete -c wt-drop -s h -l help -d 'print this help'
complete -c wt-drop -l version -d 'print the version'
complete -c wt-drop -l describe -d 'print the command\'s declaration as JSON'
complete -c wt-drop -f -a '(ticket-list --json 2>/dev/null | string replace -r \'^\\{"id":"([^"]*)".*\' \'$1\')'
