# Made by man/update from the command's declaration.
complete -c gate-run -l again -d 'run them although this tree has passed before'
complete -c gate-run -l force -d 'work on a draft, blocked, deferred or paused ticket too'
complete -c gate-run -s C -l directory -r -d 'run as if started in DIR'
complete -c gate-run -l json -d 'print JSON on a terminal too'
complete -c gate-run -s h -l help -d 'print this help'
complete -c gate-run -l version -d 'print the version'
complete -c gate-run -l describe -d 'print the command\'s declaration as JSON'
complete -c gate-run -f -a '(ticket-list --json 2>/dev/null | string replace -r \'^\\{"id":"([^"]*)".*\' \'$1\')'
