#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # The agents' shells expand these, and `run` sets stderr.
load helper
load runs

groups() { budget-report --by "$@" | jq -r --arg by "$1" '"\(.[$by])=\(.usd)"' | paste -sd' '; }

@test "with nothing spent there is one record of zeros, with the limits" {
  run -0 --separate-stderr budget-report

  assert_record '.usd == 0 and .usd_per_landed == null and .limits[0].limit == "day" and .limits[0].left == 50'
  assert_equal "$(budget-report --by ticket)" ''
}

@test "spending is grouped by ticket, agent, model, role and label, dearest first" {
  engine toy 'event "{type: \"usage\", model: \"small\", usd: 1}"; ok'
  cut_tickets 1 --label bug --label ui
  ticket-add --role land --label bug Other
  agent-run 1 --agent toy
  budget-charge 2 --usd 2 --model large
  budget-charge --usd 0.25

  assert_equal "$(groups ticket)" '2=2 1=1 null=0.25'
  assert_equal "$(groups agent)" 'null=2.25 toy=1'
  assert_equal "$(groups model)" 'large=2 small=1 null=0.25'
  assert_equal "$(groups role)" 'land=2 dev=1 null=0.25'
  assert_equal "$(groups label)" 'bug=3 ui=1 null=0.25'
  assert_json "$(budget-report 1)" '.usd == 1 and .runs == 1'
  run -2 --separate-stderr budget-report --by colour
  assert_one_line ticket day
}

@test "a period leaves out what is before and after it, and days are local" {
  budget-charge --usd 1
  budget-charge --usd 2
  sql "UPDATE charges SET at = ($(date -d '2020-03-01 23:00' +%s) + (seq - 1) * 7200) * 1000"
  budget-charge --usd 4

  assert_equal "$(spent --since 24h) $(spent --until 24h) $(spent --since 2020-03-02 --until 2020-03-03)" '4 3 2'
  assert_equal "$(groups day --until 24h)" '2020-03-01=1 2020-03-02=2'
  assert_equal "$(TZ=EST5 groups day --until 24h)" '2020-03-01=3'
}

@test "the cost of a landed ticket includes what was spent on those that did not land" {
  worked 'touch new; budget-charge . --usd 1'
  worked 'touch other; budget-charge . --usd 2'
  wt-land --no-gate 1

  assert_json "$(budget-report)" '.landed == 1 and .runs == 2 and .usd_per_landed == 3'
}

@test "on a terminal there are bars, estimates are marked, and each limit shows what is left" {
  config '[budget]' 'day = 30' '[agent.toy.budget]' 'month = 10'
  engine toy ok
  cut_tickets 2
  agent-run 1
  budget-charge 2 --usd 10

  run -0 on_terminal 'budget-report --by ticket'

  full=██████████ empty=░░░░░░░░░░
  [[ ${lines[1]} == 2*' $10.00'*$full$full ]] || fail "$output"
  [[ ${lines[2]} == 1*'~$5.00'*$full$empty ]] || fail "$output"
  [[ ${lines[4]} == budget.day*'$30.00'*'$15.00'*'$15.00'*$full$empty ]] || fail "$output"
  [[ ${lines[5]} == agent.toy.budget.month*'$10.00'*'$5.00'* ]] || fail "$output"
}

@test "CSV keeps every micro-dollar, and no cell is a formula" {
  for model in '=cmd()' '+1' '-1' ' @x' 'a,"b"'; do budget-charge --usd 0.000001 --model="$model"; done

  run -0 budget-report --by model --csv

  assert_equal "$(cut -d, -f1-3 <<<"${lines[0]}")" model,usd,estimated
  printf '%s\n' "$output" >"$TMP/report.csv"
  assert_equal "$(sqlite3 :memory: ".import --csv $TMP/report.csv t" "SELECT group_concat(model || usd, ' ') FROM t")" \
    "' @x0.000001 '+10.000001 '-10.000001 '=cmd()0.000001 a,\"b\"0.000001"
}
