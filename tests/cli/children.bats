#!/usr/bin/env bats
# The tickets that agents add.
# shellcheck disable=SC2016,SC2154 # Scripts in single quotes run later, and `run` sets stderr.
load helper
load roles

setup() {
  common_setup
  cast '[role.dev]' 'next = "land"' '[queue]' 'max_children = 3'
  plays plan 'budget-charge --usd 0.25 .; [ $n = 1 ] || { ls >"$TMP/seen"; exit; }
    ticket-add --parent . First; ticket-add --parent . --after 2 Second'
  plays dev 'budget-charge --usd 1 .; echo $id >file$id; handoff . --summary "Built part $id"'
  ticket-add --role plan --usd 10 Whole >/dev/null
}

check_family() {
  billhook run -j "$1"
  assert_equal "$(statuses)" 'done done done'
  assert_ticket 1 '.spent == 2.5 and .attempts == 0'
  assert_contains "$(prompt 1.plan.2)" 'Built part 2'
  assert_contains "$(prompt 1.plan.2)" 'Built part 3'
  assert_equal "$(<"$TMP/seen")" $'README.md\nfile2\nfile3'
}

@test "with one slot, children run in order and the parent resumes with their work, summaries and cost" {
  check_family 1
  assert_json "$(budget-report 1)" '.usd == 2.5'
}

@test "with several slots and a cap that one run can reserve, the children still run" {
  ticket-set --usd 3 1
  check_family 3
}

@test "children stop at the parent's cap, and go on when it is raised" {
  ticket-set --usd 1.25 1
  run billhook run -j 1
  assert_equal "$(field 1 .status) $(field 2 .status) $(field 3 .status)" 'blocked done waiting'
  assert_ticket 3 '.reason | contains("its parent 1 has spent $1.25")'
  sh -c "$(field 3 .next)"
  billhook run
  assert_equal "$(statuses)" 'done done done'
}

@test "a child's question and its answer go up to the parent" {
  plays dev 'echo $n >file$id; [ $id$n != 21 ] || handoff . --question "How big?"'
  run billhook run -j 1
  assert_ticket 1 '.status == "blocked" and .notes[0].text == "About ticket 2: How big?"'
  ticket-answer -m Huge 2
  billhook run -j 1
  assert_contains "$(prompt 1.plan.2)" 'About ticket 2: Huge'
}

@test "the number of children is limited, in a nested list too, and none can wait for its parent" {
  ticket-add --draft Other
  plays plan 'refused ticket-add --parent . --after 1 Loop; refused ticket-add --parent . --after 2 Outside
    refused sh -c "printf \"%s\n\" \"- [ ] A\" \"  - [ ] B\" \"  - [ ] C\" \"  - [ ] D\" | ticket-add --parent ."
    for t in A B C; do ticket-add --parent . $t; done; refused ticket-add --parent . D'
  run -1 sh -c 'wt-cut 1 | agent-run | handoff'

  assert_refused max_children 'only for its siblings'
  assert_ticket 1 '.status == "blocked" and .after == ["3", "4", "5"]'
  assert_equal "$(statuses)" 'ready draft ready ready ready'
}

@test "depth is limited, and every level waits for the next and pays for it" {
  plays plan 'budget-charge --usd 1 .
    if [ $id = 3 ]; then refused ticket-add --parent . Deeper; elif [ $n = 1 ]; then ticket-add --parent . --role plan Deep; fi'
  run billhook run -j 1
  assert_refused max_depth
  assert_equal "$(field 1 '"\(.status) \(.spent)"') $(field 2 .status) $(field 3 .status)" 'blocked 3 blocked review'
  handoff --to 'done' 3
  billhook run -j 1
  assert_equal "$(statuses)" 'done done done'
}

@test "a ticked task in an agent's list is done, and no child is an entry of a contest" {
  plays plan 'refused ticket-add --parent . --entry Entry; printf "%s\n" "- [x] Old" "- [ ] New" | ticket-add --parent .'
  run -1 sh -c 'wt-cut 1 | agent-run | handoff'

  assert_refused contest
  assert_equal "$(statuses)" 'ready done ready'
  assert_ticket 1 '.after == ["3"]'
}

@test "a child that is moved to another parent does not spend from that one's cap" {
  run -1 sh -c 'wt-cut 1 | agent-run | handoff'
  ticket-add --draft Other

  ticket-set --parent 4 2 && budget-charge --usd 1 2
  ticket-set --priority 1 3 && budget-charge --usd 2 3

  assert_equal "$(field 1 .spent) $(field 4 .spent)" '2.25 0'
}

@test "other work that an agent files is a draft that names where it came from" {
  plays plan 'ticket-add Aside; echo "{\"title\": \"Eager\", \"status\": \"ready\"}" | ticket-add'
  billhook run
  assert_equal "$(statuses)" 'review draft draft'
  assert_ticket 2 '.reason == "filed by the plan agent of ticket 1, in run 1"'
}

@test "agents on one parent know of each other and leave notes, and reach nobody else" {
  plays dev 'echo $id >file$id; [ $id = 2 ] || exit 0
    ticket-note -m "I named it file2" 3 1; ticket-add Stranger; refused ticket-note -m Hello 4; refused handoff 3'
  billhook run -j 1

  assert_refused 'act on 2 alone'
  assert_contains "$(prompt 2.dev.1)" '3 (blocked): Second'
  assert_contains "$(prompt 2.dev.1)" 'filed by the plan agent'
  assert_contains "$(prompt 3.dev.1)" 'dev on ticket 2 (agent; note)'
  assert_contains "$(prompt 1.plan.2)" 'I named it file2'
}

@test "a parent that left its own work uncommitted goes on with both that and its children's" {
  ticket-set --status dropped 1
  plays dev 'case $id.$n in
    2.1) echo begun >>README.md; echo mine >part; ticket-add --parent . Child ;;
    3.*) echo theirs >child ;;
    *) cat README.md part child | xargs >"$TMP/seen" ;;
    esac'
  ticket-add Whole
  billhook run
  assert_equal "$(<"$TMP/seen") $(field 2 .status)" 'A colour. begun mine theirs done'
  assert_equal "$(git show main:README.md | xargs)" 'A colour. begun'
}
