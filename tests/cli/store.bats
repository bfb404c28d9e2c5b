#!/usr/bin/env bats
# The store under other formats, damage, full disks and kills.
# shellcheck disable=SC2016,SC2154 # Quoted text is for other shells; `run` sets stderr.
load helper

setup() {
  common_setup
  ticket-add One >/dev/null
  STORE=$STATE/store.sqlite
}

# refused_by_all SAID...: readers and writers alike say so, and leave the file as it is.
refused_by_all() {
  cp "$STORE" "$TMP/before"
  for command in ticket-poll ticket-list 'ticket-add Two' 'ticket-show 1' 'ticket-claim 1' 'billhook status'; do
    run -2 --separate-stderr sh -c "$command"
    assert_one_line "$STORE" "$@"
  done
  cmp "$STORE" "$TMP/before"
}

many() { seq -f '{"title":"Ticket %g"}' "$1"; }

@test "the store is one file with a write-ahead log in git's common directory, whichever worktree is used" {
  git worktree add -q "$TMP/tree"
  assert_json "$(ticket-add -C "$TMP/tree" Two)" '.id == "2"'
  assert_equal "$(find "$TMP" -name '*.sqlite')" "$STORE"
  assert_equal "$(sql 'PRAGMA journal_mode')" wal
}

@test "a newer format is refused by name" {
  sql 'PRAGMA user_version = 999'
  refused_by_all 'format 999' upgrade
}

@test "a file that is no database is not taken for an empty store" {
  yes 'not a database' | head -c 8192 >"$STORE"
  refused_by_all 'restore it'
}

@test "a store that was cut short is not taken for an empty one" {
  truncate -s 6000 "$STORE"
  refused_by_all 'restore it'
}

@test "a store that was cut to nothing is not taken for a new one, until it is moved aside" {
  truncate -s 0 "$STORE"
  refused_by_all 'restore it' 'move it aside'

  mv "$STORE" "$TMP/aside"
  run -0 ticket-add Two
}

@test "a new store takes nothing from the log of one that was deleted" {
  ticket-add Two >/dev/null
  sql "UPDATE tickets SET title = 'Ghost'" ".system cp $STORE-wal $TMP/wal"
  rm "$STORE"
  cp "$TMP/wal" "$STORE-wal"

  run -0 ticket-add New
  assert_json "$(ticket-list)" '.title == "New"'
  assert_equal "$(sql 'PRAGMA integrity_check')" ok
}

@test "a write that finds no room changes nothing, and the next works" {
  many 5000 >"$TMP/many"
  run -2 --separate-stderr bash -c 'trap "" XFSZ; ulimit -f 400; ticket-add <"$TMP/many"'
  assert_one_line "$STORE" space
  assert_equal "$output" ''

  assert_json "$(ticket-list)" '.id == "1"'
  run -0 ticket-add Two
  assert_equal "$(sql 'PRAGMA integrity_check')" ok
}

@test "a command that dies in the middle of a write leaves the old state or the new" {
  many 2000 >"$TMP/many"
  # The limit on file size kills the command at that point of its writing, the making of the store included.
  for blocks in 0 1 4 16 40 100 200 400 800; do
    rm -r "$STATE"
    run bash -c 'ulimit -c 0 -f "$0"; exec env --default-signal=XFSZ ticket-add <"$TMP/many" >/dev/null' "$blocks"
    ((blocks > 400)) || assert_equal "$status" $((128 + $(kill -l XFSZ)))

    run -0 ticket-add After
    [[ $(sql "SELECT count(*), (SELECT count(*) FROM events WHERE event = 'added') FROM tickets") =~ ^(1\|1|2001\|2001)$ ]]
    assert_equal "$(sql 'PRAGMA integrity_check')" ok
  done
}

@test "a listing that nobody is reading keeps no writer waiting" {
  many 2000 | ticket-add >/dev/null
  background sh -c 'ticket-list | { head -c 1 >"$TMP/started"; sleep 600; }'
  eventually test -s "$TMP/started"
  run -0 timeout 60 ticket-claim 1
}
