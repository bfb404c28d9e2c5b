# Made by man/update from the command's declaration.
complete -c billhook-tracker-jira -s C -l directory -r -d 'run as if started in DIR'
complete -c billhook-tracker-jira -l json -d 'print JSON on a terminal too'
complete -c billhook-tracker-jira -s h -l help -d 'print this help'
complete -c billhook-tracker-jira -l version -d 'print the version'
complete -c billhook-tracker-jira -l describe -d 'print the command\'s declaration as JSON'
