# Made by man/update from the command's declaration.
complete -c billhook-release -l bump -r -d 'major, minor or patch, instead of what the tickets\' labels call for'
complete -c billhook-release -l dry-run -d 'only give the version and the notes'
complete -c billhook-release -s C -l directory -r -d 'run as if started in DIR'
complete -c billhook-release -l json -d 'print JSON on a terminal too'
complete -c billhook-release -s h -l help -d 'print this help'
complete -c billhook-release -l version -d 'print the version'
complete -c billhook-release -l describe -d 'print the command\'s declaration as JSON'
