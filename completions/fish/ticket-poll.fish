# Made by man/update from the command's declaration.
complete -c ticket-poll -s n -l limit -r -d 'at most N'
complete -c ticket-poll -l role -r -d 'only those of this role'
complete -c ticket-poll -s l -l label -r -d 'only those with this label'
complete -c ticket-poll -s C -l directory -r -d 'run as if started in DIR'
complete -c ticket-poll -l json -d 'print JSON on a terminal too'
complete -c ticket-poll -s h -l help -d 'print this help'
complete -c ticket-poll -l version -d 'print the version'
complete -c ticket-poll -l describe -d 'print the command\'s declaration as JSON'
