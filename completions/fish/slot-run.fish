# Made by man/update from the command's declaration.
complete -c slot-run -s n -l slots -r -d 'how many may run at once; the default is 1'
complete -c slot-run -l name -r -d 'a queue of its own'
complete -c slot-run -s t -l timeout -r -d 'exit 124 if no slot comes free in this time'
complete -c slot-run -s C -l directory -r -d 'run as if started in DIR'
complete -c slot-run -l json -d 'print JSON on a terminal too'
complete -c slot-run -s h -l help -d 'print this help'
complete -c slot-run -l version -d 'print the version'
complete -c slot-run -l describe -d 'print the command\'s declaration as JSON'
