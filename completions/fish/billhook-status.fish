# Made by man/update from the command's declaration.
complete -c billhook-status -s w -l watch -d 'keep it up to date on the whole terminal, until q'
complete -c billhook-status -s C -l directory -r -d 'run as if started in DIR'
complete -c billhook-status -l json -d 'print JSON on a terminal too'
complete -c billhook-status -s h -l help -d 'print this help'
complete -c billhook-status -l version -d 'print the version'
complete -c billhook-status -l describe -d 'print the command\'s declaration as JSON'
