#!/usr/bin/env bats
# Tickets as people keep them: task files, plans, CSV and lists with headings.
# shellcheck disable=SC2016,SC2154 # Text in single quotes is for jq, and `run` sets stderr.
load helper

table() { jq -r '"\(.id) \(.status) p\(.priority) after:\(.after | join(",")) \(.title)"'; }

task_files() {
  cat <<'END'
---
id: BACK-1
title: 'Parse: all of it'
status: To Do
assignee: @someone
labels: [cli, "good first"]
priority: high
dependencies: []
---

## Acceptance Criteria
<!-- AC:BEGIN -->
- [ ] #1 It compiles
- [x] #2 Tests pass
<!-- AC:END -->
---
id: BACK-2
title: >-
  Print it,
  too
status: To Do
dependencies:
  - task-1
---
No newline here.---
id: BACK-2.1
title: Colour
status: In Progress
priority: low
parent_task_id: BACK-2
---
---
id: BACK-3
title: Old
status: Won't Do
---
END
}

stories() {
  jq . <<<'{"project": "App", "description": "Flags for tasks", "userStories": [
    {"id": "US-001", "title": "Add a flag", "priority": 1, "passes": true},
    {"id": "US-003", "title": "Filter by it", "priority": 3, "passes": false},
    {"id": "US-002", "title": "Show it", "description": "In the list.", "acceptanceCriteria": ["It is grey", "It fits"], "priority": 2, "passes": false}]}'
}

task_master() {
  jq . <<<'{"master": {"tasks": [
    {"id": 1, "title": "Parse it", "status": "done", "priority": "high", "dependencies": []},
    {"id": 2, "title": "Print it", "description": "On paper.", "testStrategy": "Look at it.", "status": "pending", "priority": "low", "dependencies": [1],
     "subtasks": [{"id": 1, "title": "Feed it", "status": "pending"}, {"id": 2, "title": "Ink it", "status": "pending", "dependencies": [1]}]},
    {"id": 3, "title": "Ship it", "status": "deferred", "dependencies": ["2.2"]}]},
    "Next Year": {"tasks": [{"id": 1, "title": "Fax it", "status": "cancelled"}]}}'
}

jira() {
  cat <<'END'
Summary,Issue key,Issue id,Status,Resolution,Priority,Labels,Labels,Description,Custom field (Acceptance Criteria),Inward issue link (Blocks),Outward issue link (Blocks),Parent
The epic,APP-1,101,To Do,,Medium,,,,,,,
"Parse, all",APP-2,102,Selected for Development,,Highest,a,b,"First line
- [ ] a ""box""",It is quick,,APP-3,101
Print it,APP-3,103,To Do,,Low,,,,,APP-4,,
Old one,APP-4,104,Done,Fixed,Lowest,,,,,,,
No thanks,APP-5,105,Done,Won't Do,High,,,,,,,
Taken up,APP-6,106,In Review,,High,,,,,,,
END
}

task_list() { printf '%s\n' '# Cache' '## High priority' '- [ ] Verify it' '## P3: Later on' '- [x] Grow it' '  - [ ] Measure it'; }

@test "a task file is one ticket, whose checkboxes are its criteria" {
  run -0 --separate-stderr ticket-add < <(task_files)
  assert_equal "$(table <<<"$output")" 'BACK-1 ready p1 after: Parse: all of it
BACK-2 blocked p2 after:BACK-1,BACK-2.1 Print it, too
BACK-2.1 held p3 after: Colour
BACK-3 dropped p2 after: Old'
  assert_ticket BACK-1 '.labels == ["cli", "good first"] and .body == "## Acceptance Criteria\n- [ ] #1 It compiles\n- [x] #2 Tests pass"'
  assert_ticket BACK-2 '.body == "No newline here."'
  assert_ticket BACK-2.1 '.parent == "BACK-2" and (.reason | contains("In Progress"))'
}

@test "front matter in a block of code is an example, and broken front matter is named" {
  run -2 --separate-stderr ticket-add < <(printf '%s\n' --- 'id: A-1' 'title: One' --- '```' --- 'id: A-9' 'title: Example' --- '```' \
    --- 'id: A-2' 'title: Two: broken' ---)
  assert_record '.id == "A-1" and (.body | contains("Example"))'
  assert_said 'example, at line 6' 'line 11: its front matter is not YAML'
}

@test "a ralph loop's stories go in the order of their priorities, with their criteria" {
  assert_equal "$(stories | ticket-add | table)" 'US-001 done p1 after: Add a flag
US-003 blocked p3 after:US-002 Filter by it
US-002 ready p2 after: Show it'
  assert_contains "$(agent-prompt US-002)" $'In the list.\n\nAcceptance criteria:\n- It is grey\n- It fits'
}

@test "another plan with the same ids is refused whole, until it has a prefix" {
  stories | ticket-add
  stories | jq '.userStories[].title += " again" | .userStories += [{id: "US-004", title: "More", priority: 4}]' >"$TMP/next"
  run -2 --separate-stderr ticket-add <"$TMP/next"
  assert_one_line 'nothing is added' --prefix
  assert_equal "$(ticket-list --all | wc -l)" 3
  ticket-add --prefix b- <"$TMP/next"
  assert_ticket b-US-004 '.after == ["b-US-003"]'
  run -0 --separate-stderr ticket-add < <(stories | jq '.userStories[0].title = "Renamed"')
  assert_one_line 'another title' US-001
}

@test "Task Master's subtasks block their task, and its tags keep their ids apart" {
  assert_equal "$(task_master | ticket-add | table | sort)" 'tm-1 done p1 after: Parse it
tm-2 blocked p3 after:tm-1,tm-2.1,tm-2.2 Print it
tm-2.1 ready p3 after:tm-1 Feed it
tm-2.2 blocked p3 after:tm-1,tm-2.1 Ink it
tm-3 held p2 after:tm-2.2 Ship it
tm-Next-Year-1 dropped p2 after: Fax it'
  assert_contains "$(agent-prompt tm-2.1)" $'Print it\nOn paper.\n\nTest strategy:\nLook at it.'
  assert_json "$(ticket-add <<<'{"tasks": [{"id": 9, "title": "Untagged"}]}')" '.id == "tm-9"'
}

@test "Jira's CSV keeps state, priority, links, labels and criteria" {
  assert_equal "$(jira | ticket-add | table)" 'APP-1 blocked p2 after:APP-2 The epic
APP-2 ready p0 after: Parse, all
APP-3 blocked p3 after:APP-2,APP-4 Print it
APP-4 done p4 after: Old one
APP-5 dropped p1 after: No thanks
APP-6 held p1 after: Taken up'
  assert_ticket APP-2 '.parent == "APP-1" and .labels == ["a", "b"] and .body == "First line\n- [ ] a \"box\"\n\nAcceptance criteria:\nIt is quick"'
}

@test "Linear's CSV is read, with a workflow's own words" {
  run -0 --separate-stderr ticket-add <<'END'
ID,Team,Title,Description,Status,Priority,Labels,Completed,Canceled,Parent issue,Blocked by
ENG-1,Eng,Set up,'- a list,Deployed,Urgent,"Infra, DX",2026-05-01T10:00:00Z,,,
ENG-2,Eng,Write,,Todo,No priority,,,,,"ENG-1, ENG-3"
ENG-3,Eng,Think,,Triage,Low,,,,,
ENG-4,Eng,Lost,,Todo,Low,,,,,OPS-9
END
  assert_equal "$(table <<<"$output")" 'ENG-1 done p0 after: Set up
ENG-2 blocked p2 after:ENG-1,ENG-3 Write
ENG-3 draft p3 after: Think
ENG-4 held p3 after: Lost'
  assert_ticket ENG-1 '.body == "- a list" and .labels == ["DX", "Infra"]'
  assert_said OPS-9 'not read: Team'
}

@test "a spreadsheet's numbers are not taken for Billhook's, and its rows may name one another by title" {
  ticket-add Mine
  assert_equal "$(printf '#\tTask\tDone\tDepends on\n1\tA 5" disk\tyes\t\n2\tB\tno\t#1\n' | ticket-add | table)" \
    $'row-1 done p2 after: A 5" disk\nrow-2 ready p2 after:row-1 B'
  assert_equal "$(printf 'Title,After\nFirst,\nSecond,first\n' | ticket-add | jq -r .status | xargs)" 'ready blocked'
  for _ in 1 2; do assert_equal "$(printf 'Task\nSweep\nMop\n' | ticket-add | jq -r .id | xargs)" '2 3'; done
}

@test "a code fence around a table is no ticket" {
  assert_equal "$(printf '%s\n' $'\x60\x60\x60csv' Title,Priority One,1 $'\x60\x60\x60' | ticket-add | table)" '1 ready p1 after: One'
}

@test "a row that cannot be read is named, and an open quote adds nothing" {
  run -2 --separate-stderr ticket-add <<<$'Title,Priority,Notes\nGood,Soonish,\n,High,Lost\nFix a, b, and c,High,x'
  assert_record '.title == "Good" and .priority == 2'
  assert_said Soonish 'line 3: the row has no title' 'line 4: the row has more cells'
  run -2 --separate-stderr ticket-add <<<$'Title,Notes\nOne,"open\nTwo,"shut"'
  assert_one_line 'line 2: a quote is not closed'
  run -2 --separate-stderr ticket-add <<<$'Title,Notes\nGr\xf6\xdfe,a\nM\xe4h,b'
  assert_one_line 'CSV UTF-8'
  assert_equal "$(ticket-list | wc -l)" 1
}

@test "a heading reaches the prompt, and one that is a priority sets it" {
  assert_equal "$(task_list | ticket-add | table)" $'1 ready p1 after: Verify it\n2 done p3 after:3 Grow it\n3 ready p3 after: Measure it'
  assert_ticket 1 '.body == "Under the heading: Cache"'
  assert_contains "$(agent-prompt 3)" 'Cache > P3: Later on'
  run -0 ticket-add < <(printf '%s\n' Parser '======' '```sh' '# High' '```' '- [ ] Check' '**Low**' '- [ ] Tidy')
  assert_records 'map([.priority, .body]) == [[2, "Under the heading: Parser"], [3, "Under the heading: Parser"]]'
}

@test "nothing that looks like a task is skipped without a word" {
  run -0 --separate-stderr ticket-add < <(printf '%s\n' '- [] Tight' '[ ] Bare' '- [/] Begun' '- No box' '> - [ ] Quoted' '☐ Drawn' 'Prose.')
  assert_records 'map([.title, .status]) == [["Tight", "ready"], ["Bare", "ready"], ["Begun", "held"]]'
  assert_one_line 'not added: line 4, 5, 6'
}

@test "input of no known kind gets one refusal" {
  for input in $'int main() {\n  return 0;\n}\nint more() {\n}' $'Name,Email\nAda,a@example.invalid' '[{"a": 1}, {"a": 2}]' $'<tasks>\n<task/>\n</tasks>'; do
    run -2 --separate-stderr ticket-add <<<"$input"
    assert_one_line 'no known kind'
  done
}

@test "each format gives the same tickets however it was saved" {
  for format in task_files stories task_master jira task_list; do
    clean=$("$format" | ticket-add --dry-run)
    [[ -n $clean ]]
    changes=('1s/^/\xEF\xBB\xBF/' 's/$/\r/' '1s/^/\n \n/; $s/$/\n\n/' 's/\([A-Za-z:]\) \([a-z"]\)/\1\xC2\xA0\2/g'
      's/To Do/TO DO/; s/"pending"/"Pending"/; s/[Hh]igh/HIGH/; s/\[x\] G/[X] G/; s/^status:/Status:/; s/"title"/"Title"/; s/^Summary.*/\U&/')
    [[ $format != jira ]] || changes+=('s/,/;/g; s/Parse;/Parse,/' 's/,/\t/g; s/Parse\t/Parse,/' '1s/^/Export of 1 May, by Ada\n,,,\n/' '2s/$/\n,,,,\n/' '1s/^/sep=,\n/')
    [[ $format != task_* || $format == task_master ]] || changes+=('1s/^/Our tasks\n\n/')
    for change in "${changes[@]}"; do
      assert_equal "$format $change $("$format" | sed "$change" | ticket-add --dry-run)" "$format $change $clean"
    done
  done
}

@test "each format can be added twice" {
  for format in task_files stories task_master jira task_list; do
    "$format" | ticket-add >"$TMP/first"
    "$format" | ticket-add | cmp - "$TMP/first"
  done
}

@test "a dry run shows what would be added, and changes nothing" {
  config '[hook]' "any = 'touch $TMP/hooked'"
  run -0 --separate-stderr ticket-add --dry-run < <(task_list)
  assert_records 'length == 3 and all(.dry_run)'
  [[ ! -e $TMP/hooked && -z $(ticket-list --all) ]]
  assert_equal "$(task_list | ticket-add)" "$(jq -c 'del(.dry_run)' <<<"$output")"
}

@test "only a yes, a tick or a date in a spreadsheet's Done makes a ticket done" {
  run -0 --separate-stderr ticket-add <<<$'Task,Complete,Priority\nA,50%,Not urgent\nB,Not yet,\nC,❌,\nD,100%,\nE,3 May 2026,\nF,,'
  assert_records 'map(.status) == ["held", "held", "ready", "done", "done", "ready"] and .[0].priority == 2'
}

@test "rows that share a title, or whose ids differ only outside ASCII, stay apart" {
  assert_equal "$(printf 'Title,Notes,After\nTest,api,\nTest,ui,\nShip,,Test\n' | ticket-add | jq -r .id | sort -u | wc -l)" 3
  assert_equal "$(printf 'ID,Title,After\nТЗ-1,A,\nБГ-1,B,ТЗ-1\n' | ticket-add | jq -r '.title + .status' | xargs)" 'Aready Bblocked'
  run -2 --separate-stderr ticket-add <<<$'ID,Title,Notes\nA-1,Same,one\nA-1,Same,two'
  assert_one_line 'line 3' 'give each its own'
}

@test "a title that repeats under several headings is known again by its heading" {
  ticket-add <<<$'## Web\n- [ ] Add tests'
  run -0 --separate-stderr ticket-add <<<$'## API\n- [ ] Add tests'
  assert_one_line 'taken for ticket 1'
  for _ in 1 2; do
    run -0 --separate-stderr ticket-add <<<$'## API\n- [ ] Add tests\n## Web\n- [ ] Add tests'
    assert_records 'map(.id + " " + .body[-3:]) == ["2 API", "1 Web"]'
  done
}

@test "a list keeps its own text beside --body, and what is commented out is not added" {
  run -0 --separate-stderr ticket-add -m Common < <(printf '%s\n' '## 🔴 High Priority Tasks' '- [ ] Fix the thing in' 'src/foo' '' '<!--' '- [ ] Old' '-->' '## P0-blockers' '- [ ] Next')
  assert_records 'map(.priority) == [1, 0] and (.[0].body | endswith("\nsrc/foo\n\nCommon"))'
  assert_one_line 'not added: line 6'
}

@test "a comment in a list ends wherever on a line it is closed" {
  run -0 --separate-stderr ticket-add < <(printf '%s\n' '- [ ] A' '<!-- note --> see the wiki' '- [ ] B' '<!--' '- [ ] Old -->' '- [ ] C')
  assert_records 'map(.title) == ["A", "B", "C"]'
}

@test "a broken plan is refused with its line, and a file's name is not taken for a title" {
  run -2 --separate-stderr ticket-add < <(stories | sed '8s/,$//')
  assert_one_line 'line 9: the plan is not valid JSON'
  run -2 --separate-stderr ticket-add README.md
  assert_one_line 'ticket-add <README.md'
  assert_equal "$(ticket-list)" ''
}

@test "a dry run keeps nobody waiting for its reader, and its records act on no ticket" {
  seq -f '- [ ] Task %g' 2000 >"$TMP/list"
  background sh -c 'ticket-add -n <"$TMP/list" | { head -n 1 >"$TMP/first"; sleep 600; }'
  eventually test -s "$TMP/first"
  timeout 60 ticket-add Real
  run -2 --separate-stderr ticket-set --status dropped <"$TMP/first"
  assert_ticket 1 '.status == "ready"'
}
