# Made by man/update from the command's declaration.
complete -c billhook-doctor -l adopt -d 'give branches and worktrees that the store does not know a held ticket'
complete -c billhook-doctor -s C -l directory -r -d 'run as if started in DIR'
complete -c billhook-doctor -l json -d 'print JSON on a terminal too'
complete -c billhook-doctor -s h -l help -d 'print this help'
complete -c billhook-doctor -l version -d 'print the version'
complete -c billhook-doctor -l describe -d 'print the command\'s declaration as JSON'
