# What the tests in a real terminal share: tmux, with a server of the test's own.
# shellcheck disable=SC2016 # Scripts in single quotes are for other shells.

term() { tmux -u -S "$TMP/tmux${TERMINALS-}" -f /dev/null "$@"; }

end_terminal() { term kill-server 2>/dev/null || :; }

# in_tmux SCRIPT [COLUMNS ROWS]: run it in a new terminal, instead of the last. That says "exit N" when it has ended.
in_tmux() {
  end_terminal
  TERMINALS=$((${TERMINALS-0} + 1))
  SHELL=/bin/sh term new-session -d -x "${2:-120}" -y "${3:-50}" "trap : INT QUIT; $1; echo exit \$?; exec cat" 3>&-
}

screen() { term capture-pane -p "$@"; }
shows() { screen | grep -qE -- "$1"; }
lacks() { ! shows "$1"; }
is_coloured() { [[ $(screen -e) == *$'\e['* ]]; }
types() { term send-keys -l -- "$1" \; send-keys Enter; }

# pane FORMAT: what tmux knows of the pane.
pane() { term display-message -p "$1"; }

# Escapes that would set the title, hide what follows and clear the screen, as ESC and as C1; and how they must look.
# shellcheck disable=SC2034
ESCAPES=$'\e]2;pwned\a\e[8m\xc2\x9b2J' SPELLED='\\x1b]2;pwned\\x07\\x1b\[8m\\x9b2J'
refute_escapes_obeyed() {
  refute_contains "$(pane '#{pane_title}')" pwned
  refute_contains "$(screen -e)" $'\e[8m'
}
