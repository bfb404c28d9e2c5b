# Made by man/update from the command's declaration.
complete -c limit -s n -l limit -r -d 'at most N'
complete -c role -l role -r -d 'only those of this role'
complete -c label -s l -l label -r -d 'only those with this label'
complete -c directory -s C -l directory -r -d 'run as if started in DIR'
complete -c json -l json -d 'print JSON on a terminal too'
complete -c help -s h -l help -d 'print this help'
complete -c version -l version -d 'print the version'
complete -c describe -l describe -d 'print the command\'s declaration as JSON'
