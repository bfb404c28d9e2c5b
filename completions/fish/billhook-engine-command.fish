# Made by man/update from the command's declaration.
complete -c billhook-engine-command -l check -d 'only say whether the request could be run'
complete -c billhook-engine-command -l attach -d 'print the command with which a person takes over the request\'s session'
complete -c billhook-engine-command -l replay -d 'translate the CLI\'s own output, from stdin, and run nothing'
complete -c billhook-engine-command -s C -l directory -r -d 'run as if started in DIR'
complete -c billhook-engine-command -l json -d 'print JSON on a terminal too'
complete -c billhook-engine-command -s h -l help -d 'print this help'
complete -c billhook-engine-command -l version -d 'print the version'
complete -c billhook-engine-command -l describe -d 'print the command\'s declaration as JSON'
