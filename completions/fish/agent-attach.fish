# Made by man/update from the command's declaration.
complete -c agent-attach -l dry-run -d 'only give the command, which is empty if there is no conversation'
complete -c agent-attach -l force -d 'work on a draft, blocked, deferred or paused ticket too'
complete -c agent-attach -s C -l directory -r -d 'run as if started in DIR'
complete -c agent-attach -l json -d 'print JSON on a terminal too'
complete -c agent-attach -s h -l help -d 'print this help'
complete -c agent-attach -l version -d 'print the version'
complete -c agent-attach -l describe -d 'print the command\'s declaration as JSON'
complete -c agent-attach -f -a '(ticket-list --json 2>/dev/null | string replace -r \'^\\{"id":"([^"]*)".*\' \'$1\')'
