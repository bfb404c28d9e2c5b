# Made by man/update from the command's declaration.
complete -c billhook-init -l dry-run -d 'print it instead'
complete -c billhook-init -l skill -d 'instead, install the skill that teaches an agent the commands'
complete -c billhook-init -s C -l directory -r -d 'run as if started in DIR'
complete -c billhook-init -l json -d 'print JSON on a terminal too'
complete -c billhook-init -s h -l help -d 'print this help'
complete -c billhook-init -l version -d 'print the version'
complete -c billhook-init -l describe -d 'print the command\'s declaration as JSON'
