# Made by man/update from the command's declaration.
complete -c billhook-pause -s m -l message -r -d 'why, for billhook status to show'
complete -c billhook-pause -l until -r -d 'resume by itself then'
complete -c billhook-pause -l agent -r -d 'pause this agent instead'
complete -c billhook-pause -s C -l directory -r -d 'run as if started in DIR'
complete -c billhook-pause -l json -d 'print JSON on a terminal too'
complete -c billhook-pause -s h -l help -d 'print this help'
complete -c billhook-pause -l version -d 'print the version'
complete -c billhook-pause -l describe -d 'print the command\'s declaration as JSON'
