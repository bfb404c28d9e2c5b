# Made by man/update from the command's declaration.
complete -c billhook-web -s p -l port -r -d 'listen there, instead of on 4665; 0 takes any free port'
complete -c billhook-web -l address -d 'only print the address'
complete -c billhook-web -l new-token -d 'make a new token, and shut out whoever has the old one'
complete -c billhook-web -s C -l directory -r -d 'run as if started in DIR'
complete -c billhook-web -l json -d 'print JSON on a terminal too'
complete -c billhook-web -s h -l help -d 'print this help'
complete -c billhook-web -l version -d 'print the version'
complete -c billhook-web -l describe -d 'print the command\'s declaration as JSON'
