# Made by man/update from the command's declaration.
complete -c billhook-import -l dry-run -d 'only say whether it would go in'
complete -c billhook-import -s C -l directory -r -d 'run as if started in DIR'
complete -c billhook-import -l json -d 'print JSON on a terminal too'
complete -c billhook-import -s h -l help -d 'print this help'
complete -c billhook-import -l version -d 'print the version'
complete -c billhook-import -l describe -d 'print the command\'s declaration as JSON'
