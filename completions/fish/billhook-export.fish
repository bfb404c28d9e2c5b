# Made by man/update from the command's declaration.
complete -c billhook-export -s C -l directory -r -d 'run as if started in DIR'
complete -c billhook-export -l json -d 'print JSON on a terminal too'
complete -c billhook-export -s h -l help -d 'print this help'
complete -c billhook-export -l version -d 'print the version'
complete -c billhook-export -l describe -d 'print the command\'s declaration as JSON'
