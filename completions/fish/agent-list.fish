# Made by man/update from the command's declaration.
complete -c agent-list -l since -r -d 'also those that have ended since then, like 12h'
complete -c agent-list -s C -l directory -r -d 'run as if started in DIR'
complete -c agent-list -l json -d 'print JSON on a terminal too'
complete -c agent-list -s h -l help -d 'print this help'
complete -c agent-list -l version -d 'print the version'
complete -c agent-list -l describe -d 'print the command\'s declaration as JSON'
