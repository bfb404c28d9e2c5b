# Made by man/update from the command's declaration.
complete -c slots -s n -l slots -r -d 'how many may run at once; the default is 1'
complete -c name -l name -r -d 'a queue of its own'
complete -c timeout -s t -l timeout -r -d 'exit 124 if no slot comes free in this time'
complete -c directory -s C -l directory -r -d 'run as if started in DIR'
complete -c json -l json -d 'print JSON on a terminal too'
complete -c help -s h -l help -d 'print this help'
complete -c version -l version -d 'print the version'
complete -c describe -l describe -d 'print the command\'s declaration as JSON'
