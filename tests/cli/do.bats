#!/usr/bin/env bats
# billhook do.
# shellcheck disable=SC2016,SC2154 # Quoted text is for jq and other shells; `run` sets stderr.
load helper

THREE='test "$(wc -l <tries)" -ge 3'

# Leaves the repository for a folder with two files, and makes the agent the user's own.
plain_folder() {
  mkdir "$TMP/a folder"
  user_config "$(<billhook.toml)" && rm billhook.toml
  cd "$TMP/a folder" || return
  echo old >kept.txt
  echo old >gone.txt
}

# An agent whose first run lasts, started by a job in the background.
start_a_long_job() {
  agent 'echo try >>tries; [ -e "$TMP/began" ] || { touch "$TMP/began"; sleep 600; }'
  background env --default-signal=INT billhook 'do' Count >"$TMP/last"
  eventually test -e "$TMP/began"
}

@test "a job is tried until its check is green, and the last line has the result, the cost and the next command" {
  agent 'echo try >>tries'
  run -0 on_terminal "billhook do --check '$THREE' Count"
  assert_equal "$(wc -l <"$(wt 1)/tries")" 3
  ((${#lines[@]} > 3))
  assert_equal "${lines[-1]}" "1: review, \$0.00; $(field 1 .next)"
  assert_contains "${lines[-1]}" wt-land
}

@test "a job ends when its attempts are used, and goes on when given more" {
  agent 'echo try >>tries'
  run -1 --separate-stderr billhook 'do' --attempts 2 --check "$THREE" Count
  assert_record '.status == "failed" and .next != null'
  assert_equal "$(wc -l <"$(wt 1)/tries")" 2
  run -0 --separate-stderr billhook 'do' --resume 1 --attempts 1
  assert_record '.status == "review"'
}

# bats test_tags=agents
@test "a job ends before the request that would pass its cap" {
  config '[agent.main]' 'engine = "claude"' 'model = "claude-sonnet-5"' "[price.claude-sonnet-5]" 'input = 2' 'output = 10'
  run -1 --separate-stderr rig '[{"run": "echo try >>tries; sleep 2", "usage": {"input": 45000, "output": 1000}, "repeat": true}]' \
    billhook 'do' --usd 0.15 --check false Count </dev/null
  assert_record '.status == "waiting" and .usd == 0.1 and (.next | contains("--usd"))'
}

@test "a job that is stopped says how to go on, and goes on with its work" {
  start_a_long_job
  kill "$PID"
  wait "$PID" || :
  assert_json "$(<"$TMP/last")" '.next == "billhook do --resume 1"'
  run -0 --separate-stderr billhook 'do' --resume 1
  assert_equal "$(wc -l <"$(wt 1)/tries")" 2
}

@test "after ^C the same command goes on with the same ticket" {
  start_a_long_job
  interrupted() { kill -INT -- "-$PID" 2>/dev/null && sleep 0.5; [[ -s $TMP/last ]]; }
  eventually interrupted
  run -0 --separate-stderr billhook 'do' Count
  assert_record '.id == "1" and .status == "review"'
}

@test "a saved job runs again as a new ticket" {
  agent 'echo try >>tries'
  billhook 'do' --save count --usd 2 --attempts 7 -m 'To three.' --check "$THREE" -- '-Count "it"'
  run -0 --separate-stderr billhook 'do' --saved count
  assert_ticket 2 '[.title, .body, .usd, .status, .attempts] == ["-Count \"it\"", "To three.", 2, "review", 2]'
}

@test "bad usage is refused in one line, and adds nothing" {
  for words in '' 'A B' '--saved none' '--save ../x A' '--resume 9' '--resume 9 A'; do
    # shellcheck disable=SC2086
    run -2 --separate-stderr billhook 'do' $words
    assert_one_line
  done
  run -1 ticket-show 1
}

@test "a plain folder gets the files and no .git, each time" {
  agent 'echo new >>kept.txt; rm -f gone.txt; printf "\0\1" >"a b.bin"'
  plain_folder
  run -0 --separate-stderr billhook 'do' Tidy
  assert_record '.status == "done" and .next == "the files are delivered"'
  echo mine >>kept.txt
  billhook 'do' Tidy
  billhook 'do' --resume 2
  assert_equal "$(ls -A)" $'a b.bin\nkept.txt'
  assert_equal "$(<kept.txt)" $'old\nnew\nmine\nnew'
  [[ ! -e "$TMP/a folder.wt" ]]
}

@test "a file that a plain folder has come to ignore is no longer given to the agent" {
  agent 'cat .env >seen || echo none >seen'
  plain_folder
  echo old >.env && billhook 'do' First
  echo new >.env && echo .env >.gitignore && billhook 'do' Second
  assert_equal "$(<seen)" none
}

@test "a plain folder with CRLF gets its files, whatever its attributes say" {
  agent 'printf "new\r\n" >>kept.txt'
  plain_folder
  printf 'old\r\n' >kept.txt && echo '* text=auto' >.gitattributes
  billhook 'do' Tidy
  assert_equal "$(<kept.txt)" $'old\r\nnew\r'
}

@test "a plain folder gets work that a role has landed, once" {
  agent 'echo new >>kept.txt' '[role.dev]' 'next = "land"' '[gate]' 'run = "true"'
  plain_folder
  billhook 'do' Tidy
  billhook 'do' --resume 1
  assert_equal "$(<kept.txt)" $'old\nnew'
}

@test "a plain folder is left alone if the check stays red, or if it changed meanwhile" {
  agent 'echo new >kept.txt; [ "$BILLHOOK_TICKET" = 1 ] || echo mine >"$TMP/a folder/kept.txt"'
  plain_folder
  run -1 billhook 'do' --attempts 1 --check false Tidy
  assert_equal "$(<kept.txt)" old
  run -2 --separate-stderr billhook 'do' Tidy
  assert_said 'changed meanwhile'
  assert_equal "$(<kept.txt)" mine
}

@test "a plain folder gets the ignored files that the job made, and loses none of its own" {
  agent 'mkdir dist; echo new >dist/report; echo new >out.txt'
  plain_folder
  echo dist >.gitignore
  mkdir dist && echo mine >dist/report
  run -0 billhook 'do' --check 'test -e dist/report' Report
  assert_equal "$(cat out.txt dist/report dist/report.~1~)" $'new\nnew\nmine'
}

@test "a resumed job takes a new agent, model, check and body" {
  agent 'echo main >who' '[agent.other]' "command = ['sh', '-c', 'echo other >who']" '[role.dev]' 'agent = "main"'
  run -1 billhook 'do' --attempts 1 --check false Sign
  run -0 billhook 'do' --resume 1 --attempts 1 --agent other --model small --check 'grep other who' -m '- In full.'
  assert_ticket 1 '[.status, .use.agent, .use.model, .check, .body] == ["review", "other", "small", "grep other who", "- In full."]'
}

@test "a job in review is reopened by a new check, and not by the same one" {
  agent 'echo try >>tries'
  billhook 'do' --check true Count
  billhook 'do' --resume 1 --check true
  assert_equal "$(wc -l <"$(wt 1)/tries")" 1
  billhook 'do' --resume 1 --check "$THREE"
  assert_equal "$(wc -l <"$(wt 1)/tries")" 3
}

@test "resuming is refused with a title or a saved job's name" {
  ticket-add Count
  for words in '--save count' '--saved count' Other; do
    # shellcheck disable=SC2086
    run -2 --separate-stderr billhook 'do' --resume 1 $words
    assert_one_line --resume
  done
  [[ ! -e $HOME/.config/billhook/saved ]]
}

@test "the last line gives dollars as the other commands do" {
  agent 'echo try >>tries'
  billhook 'do' Count
  for pair in 0.004=0.0040 1.496=1.50 10.55=12.05; do
    budget-charge --usd "${pair%=*}" 1
    assert_contains "$(on_terminal 'billhook do --resume 1')" "review, \$${pair#*=};"
    assert_contains "$(on_terminal 'billhook status')" "Spent: \$${pair#*=} "
  done
}

@test "a plain folder with a repository inside is refused by its name, unless that is ignored" {
  agent 'echo new >>kept.txt'
  plain_folder
  new_repo 'lib/its own'
  run -2 --separate-stderr billhook 'do' Tidy
  assert_one_line 'lib/its own/' .gitignore
  echo 'its own' >.gitignore
  billhook 'do' Tidy
  assert_equal "$(<kept.txt)" $'old\nnew'
}
