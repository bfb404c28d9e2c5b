#!/usr/bin/env bats
# Adding, polling and showing tickets; what each status allows; and titles of every sort.
# shellcheck disable=SC2016,SC2154 # Quoted text is for jq and other shells; `run` sets stderr.
load helper

ids() { "$@" | jq -r .id | paste -sd' '; }

@test "a new ticket is a ready record, and ids count up" {
  run -0 ticket-add 'Fix it'
  assert_equal "$output" '{"id":"1","rev":1,"title":"Fix it","body":"","status":"ready","role":"dev","priority":2,"labels":[],"after":[],"attempts":0}'
  assert_json "$(ticket-add --usd 0.000001 -m Why 'Next')" '.id == "2" and .usd == 0.000001 and .body == "Why"'
  assert_equal "$(git status --porcelain --ignored)" ''
}

@test "polling offers ready tickets by priority and age, and claims nothing" {
  ticket-add --priority 3 Last
  ticket-add --label a --label b Older
  ticket-add --label a --role land Newer
  ticket-add --priority 0 First
  ticket-add --draft Draft
  ticket-add --after 1 Blocked
  ticket-add --defer 1h Deferred

  assert_equal "$(ids ticket-poll)" '4 2 3 1'
  assert_equal "$(ids ticket-poll -n 2)" '4 2'
  assert_equal "$(ids ticket-poll --label a)" '2 3'
  assert_equal "$(ids ticket-poll --label a --label b)" 2
  assert_equal "$(ids ticket-poll --role land)" 3
  run -1 ticket-poll -n 0
  assert_equal "$output" ''
}

@test "rev grows with a change of status or role, and with nothing else" {
  assert_json "$(ticket-add One | ticket-set --priority 0 --title New | ticket-claim | ticket-claim --release)" '.rev == 1'
  assert_json "$(ticket-set --role land 1)" '.rev == 2'
  assert_json "$(ticket-set --status held 1)" '.rev == 3'
}

@test "a ticket that is a person's move is never polled, but is worked on when named or listed" {
  config 'attempts = 1'
  ticket-add Review | handoff
  ticket-add Waiting | jq '.halt.kind = "person"' | handoff || :
  ticket-add Failed | jq '.halt.kind = "again"' | handoff || :
  ticket-add Held | ticket-set --status held

  run -1 ticket-poll
  run -0 wt-cut 1 2 3 4
  run -0 wt-cut < <(ticket-list)
  assert_records 'map(.status) == ["review", "waiting", "failed", "held"]'
}

@test "a draft, blocked or deferred ticket is worked on only with --force" {
  ticket-add --draft Draft
  ticket-add --after 1 Blocked
  ticket-add --defer 1h Deferred

  run -1 --separate-stderr wt-cut 1 2 3
  assert_records 'map([.status, .halt.code]) == [["draft", "not-ready"], ["blocked", "not-ready"], ["deferred", "not-ready"]]'
  [[ ! -e $(wt 1) ]]
  run -0 wt-cut --force 1 2 3
}

@test "a closed ticket is left to wt-drop, and is listed only with --all" {
  ticket-add Done | wt-cut | ticket-set --status 'done'
  ticket-add Dropped | wt-cut | ticket-set --status dropped

  run -1 --separate-stderr wt-cut --force 1 2
  assert_records 'map(.halt.code) == ["not-ready", "not-ready"]'
  run -0 wt-drop 1 2
  assert_equal "$(ticket-list)" ''
  assert_equal "$(ticket-list --all | jq -r .status)" $'done\ndropped'
}

@test "a blocker counts until it is done, and dropping one sets its dependants waiting" {
  ticket-add One && ticket-add --after 1 Two && ticket-add --after 2 Three
  handoff 1
  assert_ticket 2 '.status == "blocked"'
  ticket-set --status 'done' 1
  assert_ticket 2 '.status == "ready"'
  ticket-set --status dropped 2
  assert_ticket 3 '.status == "waiting" and (.reason | contains("2"))'
}

@test "ticket-show has the notes, runs, spend and history" {
  worked 'echo new >file; budget-charge . --usd 0.25'
  ticket-note -m 'Looks fine' 1
  assert_ticket 1 '.spent == 0.25 and (.runs | length) == 1 and .notes[-1].text == "Looks fine" and .commit.files == 1
    and .history[0].event == "added" and any(.history[]; .event == "review")'
}

@test "ticket-show names an unknown id, and shows the rest" {
  ticket-add One
  run -1 --separate-stderr ticket-show 9 1
  assert_one_line 'no ticket 9' 'ticket-list --all'
  assert_record '.id == "1"'
}

@test "a title that looks like shell, SQL or an option stays text all the way to the base" {
  agent 'cat >"prompt-$BILLHOOK_TICKET"' '[gate]' 'run = "true"'
  for title in '$(touch $TMP/ran) `touch $TMP/ran`' "it's \"quoted\"; DROP TABLE tickets; --" '--amend' '-n {} %s \n' '# not a comment'; do
    id=$(ticket-add -m "$title" -- "$title" | jq -r .id)
    run -0 billhook run "$id"
    run -0 wt-land "$id"
    assert_equal "$(field "$id" .title)" "$title"
    assert_equal "$(git log -1 --format=%s)" "$title"
    assert_contains "$(<"prompt-$id")" "$title"
  done
  [[ ! -e $TMP/ran ]]
}

@test "titles in any script, very long or alike get branches and patches of their own, with no character cut" {
  long=$(printf '語%.0s' {1..167})
  for title in '再試行のテストを直す' '🐛🔥' "$long" "x$long" "$long"; do
    ticket-add "$title" | wt-cut | agent-run -- sh -c 'echo new >file' | wt-commit | patch-build | handoff >>"$TMP/records"
    assert_equal "$(tail -1 "$TMP/records" | jq -r .title)" "$title"
  done

  assert_json "$(jq -s . "$TMP/records")" '[map(.wt.branch), map(.wt.path), map(.patch.path) | unique | length] == [5, 5, 5]'
  { git log --all && on_terminal 'ticket-list; budget-check 3 4; billhook status' && ls -R "$STATE"; } >"$TMP/shown"
  iconv -f UTF-8 -t UTF-8 "$TMP/shown" >/dev/null
  refute_contains "$(<"$TMP/shown")" $'\xef\xbf\xbd'
  git am -q "$(field 3 .patch.path)"
  assert_contains "$(git log -1 --format=%B)" "$long"
}

@test "a ticket that is polled has the record with which it was added" {
  ticket-add Done | ticket-set --status 'done'
  added=$(ticket-add --after 1 --parent 1 -l '[' -l 'é"' --usd 2 --agent claude --scope src -m $'Two\nlines\x7f\\' 'Größe' && ticket-add Plain)
  assert_equal "$(ticket-poll)" "$added"
}

@test "tickets are numbered on after the longest number that is counted" {
  ticket-add --id 999999999999999 Last && ticket-add One && ticket-add Two
  assert_equal "$(ticket-list | jq -r .title | xargs)" 'Last One Two'
}

@test "a body keeps its paragraphs at a terminal" {
  ticket-add -m $'First.\n\nSecond.' Work
  assert_contains "$(on_terminal 'ticket-show 1')" $'  First.\n\n  Second.'
}
