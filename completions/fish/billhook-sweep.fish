# Made by man/update from the command's declaration.
complete -c billhook-sweep -l dry-run -d 'only list what would be done'
complete -c billhook-sweep -s C -l directory -r -d 'run as if started in DIR'
complete -c billhook-sweep -l json -d 'print JSON on a terminal too'
complete -c billhook-sweep -s h -l help -d 'print this help'
complete -c billhook-sweep -l version -d 'print the version'
complete -c billhook-sweep -l describe -d 'print the command\'s declaration as JSON'
