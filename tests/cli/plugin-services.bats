#!/usr/bin/env bats
# What is particular to one service.
# shellcheck disable=SC2030,SC2031 # Each test sets SHA for itself.
# shellcheck disable=SC2016,SC2034,SC2154,SC2317 # Quoted text is for jq; `on` calls the checks, and `ask` reads the settings.
load plugins

@test "a renamed project is named, and an issue that has moved is not taken for another" {
  check() {
    id=$(act issue)
    blocker=$(act issue)
    act block id="$id" blocker="$blocker"
    act move id="$blocker"
    ask "get \"id\":\"$blocker\"" "detail \"id\":\"$id\""
    answers "(.[0] | .error.cause == \"missing\" or .ok.state == \"dropped\")
      and (.[1].ok.blockers[0] | (.id | endswith(\"#$blocker\")) and (.name | test(\"^(g[hl]-[0-9a-f]{6}|OPS)-2$\")))"
    [[ $KIND != linear ]] || return 0
    act trait name=renamed
    ask verify
    refused project 'make that the project'
  }
  on "${SIMULATED[@]}"
}

@test "an issue that was given up is dropped, and a long discussion is read to its end" {
  check() {
    id=$(act issue label=billhook)
    act comment id="$id" body=More count=110
    act comment id="$id" body=Last
    act close id="$id" state=dropped
    ask "get \"id\":\"$id\"" "detail \"id\":\"$id\""
    answers '.[0].ok.state == "dropped" and (.[1].ok.comments | length == 111 and .[-1].body == "Last")'

    [[ $KIND != gitlab ]] || return 0 # It has one way to close.
    id=$(act issue)
    ask "set \"id\":\"$id\",\"state\":\"dropped\"" "get \"id\":\"$id\""
    answers '.[1].ok.state == "dropped"'
  }
  on "${SIMULATED[@]}"
}

@test "a comment for a few people only is not passed on" {
  check() {
    id=$(act issue)
    act comment id="$id" body='Internal: the customer is Acme'
    ask "detail \"id\":\"$id\""
    answer '.comments == []'
  }
  on gitlab jira
}

@test "a GitLab issue is confidential only where more people see a merge request" {
  use gitlab
  id=$(act issue)
  act trait name=confidential
  ask "detail \"id\":\"$id\""
  answer '.confidential == false'
  act trait name=public
  ask "detail \"id\":\"$id\""
  answer '.confidential'
}

@test "a pull request can come from a fork, and says when it conflicts" {
  check() {
    opened '"fork":"bot/shop"'
    act trait name=conflict
    ask 'pull-find "branch":"billhook/7"' 'pull-find "branch":"billhook/7","fork":"bot/shop"' "pull-get \"id\":\"$PULL\""
    answers "map(.ok.pull.id)[0:2] == [null, \"$PULL\"] and .[2].ok.conflict"
  }
  on github gitlab
}

@test "Jira and Linear give priorities, and have no pull requests" {
  check() {
    for priority in ${PRIORITIES[$KIND]}; do act issue priority="$priority" >/dev/null; done
    PROJECT=eng ask list 'pull-get "id":"1"'
    answers '(map(.issue | values) | sort_by(.name) | map(.priority)) == [0, 2, 3, null] and .[-1].error.cause == "unsupported"'
  }
  declare -A PRIORITIES=([jira]='Highest Medium Minor Odd' [linear]='1 3 4 0')
  on jira linear
}

@test "GitHub is asked again with the ETag, and a change still shows" {
  use github
  id=$(act issue)
  list="list \"since\":\"2020-01-01T00:00:00Z\""
  ask "$list"
  memo=$(jq -c '.ok.memo | values' <<<"$output")

  ask "$list,\"memo\":$memo"
  answer ".memo == $memo and .now != null"
  assert_equal "$(cut -c1-3 "$TMP/github.log")" 304

  act edit id="$id" by=alice title=New
  ask "$list,\"memo\":$memo"
  answers ".[0].issue.title == \"New\" and .[1].ok.memo != $memo"
}

@test "GitHub gets its writes a second apart" {
  use github
  ask "set \"id\":\"$(act issue)\",\"add\":[\"bug\"],\"state\":\"done\""
  awk '$2 == "POST" { first = $4 } END { exit !(NR == 3 && $4 - first >= 1) }' "$TMP/github.log"
}

@test "GitHub works with the token of Actions, on a server with no dependencies, and with commit statuses" {
  use github
  for name in app old status; do act trait name=$name; done
  opened
  ask verify "detail \"id\":\"$(act issue)\"" "pull-feedback \"id\":\"$PULL\",\"sha\":\"$SHA\"" "get \"id\":\"$PULL\""
  answers '.[0].ok.me.name == "github-actions[bot]" and .[1].ok.blockers == []
    and (.[2].ok.checks | map([.name, .state, .output])) == [["deploy", "failed", "No room"]] and .[3].error.cause == "missing"'
}

@test "a locked issue on GitHub refuses a comment, and is no fault of the token" {
  use github
  post="post \"id\":\"$(act issue)\",\"body\":\"Done\",\"mark\":\"$MARK\""
  act fault kind=reply status=403 body='{"message":"Unable to create comment because issue is locked."}'
  act fault kind=reply status=403 body='{"message":"Resource not accessible by personal access token"}'
  ask "$post" "$post"
  answers 'map(.error.cause) == ["refused", "token"]'
}

@test "on GitLab an approval ends with a push, and a merge that is not allowed is no fault of the token" {
  use gitlab
  opened
  act review id="$PULL" verdict=approved
  SHA=$(act push branch=billhook/7)
  act trait name=no-merge
  ask "pull-feedback \"id\":\"$PULL\",\"sha\":\"$SHA\"" "pull-merge \"id\":\"$PULL\",\"sha\":\"$SHA\""
  answers '.[0].ok.reviews == [] and .[1].error.cause == "refused"'
}

@test "Markdown goes to Jira as a document and comes back the same, and one over the limit is cut" {
  use jira
  id=$(act issue)
  text='"## Done\n\nSee `a.c` and **this**,\n[the log](https://example.com/log) or https://example.com/x.\n\n- one\n- two\n\n3. three\n\n> said\n\n```sh\nmake\n\n  test\n```\n\n```\n\n```"'
  long=$(printf 'a `b` %.0s' {1..4000})
  ask "post \"id\":\"$id\",\"mark\":\"$MARK\",\"body\":$text" "post \"id\":\"$id\",\"mark\":\"$MARK\",\"body\":\"$long\"" "detail \"id\":\"$id\""
  answers ".[2].ok.comments | .[0].body == $text and (.[1].body | length > 1000 and endswith(\"…\"))"
  shown "$id" '.comments[0].content | map(.type) == ["heading", "paragraph", "bulletList", "orderedList", "blockquote", "codeBlock", "codeBlock"]'
}

@test "Jira names a clash, a workflow with no way out, a token that cannot ask about others, and an odd label" {
  use jira
  close="set \"id\":\"$(act issue label=billhook)\",\"state\":\"done\""
  act trait name=clash
  ask "$close"
  refused down 409
  act trait name=rigid
  ask "$close"
  refused refused workflow
  act trait name=no-admin
  ask 'trust "person":{"id":"id-alice"}'
  refused token approvers
  LABEL='two words' ask verify
  refused label space
  LABEL='a\"or\\b' ask verify
  refused label 'no issue'
}

@test "an error inside Linear's 200 is an error, even beside data, and so is a write with no success" {
  use linear
  id=$(act issue)
  act fault kind=reply on='issues(' status=200 body='{"data":{"issues":{"nodes":[]}},"errors":[{"message":"Internal server error"}]}'
  ask list
  refused down 'Internal server error'
  act trait name=unsuccessful
  ask "post \"id\":\"$id\",\"body\":\"Done\",\"mark\":\"$MARK\""
  refused refused commentCreate
}

@test "Linear takes an OAuth token, and a label that an automation put on is nobody's" {
  use linear
  id=$(act issue)
  act label id="$id"
  act trait name=automation
  TOKEN=lin_oauth_$TOKEN ask "detail \"id\":\"$id\""
  answer '.labelled.by == {id: "", name: ""}'
}

checks() { ask "pull-feedback \"id\":\"$PULL\",\"sha\":\"$SHA\""; }

@test "GitHub's checks are read with a token that may read only Actions, or only check runs, and never pass unread" {
  use github
  opened
  act check id="$PULL" state=failed output='expected 2'
  act trait name=fine-grained
  checks
  answer '.checks | length == 1 and (.[0].output | contains("expected 2"))'
  act trait name=no-actions
  checks
  answer '.checks | map(.state) == ["pending"]'
}

@test "on GitHub the newest run of each workflow counts, also one that awaits approval or could not start" {
  use github
  opened
  for state in failed cancelled passed; do act check id="$PULL" state="$state"; done
  act check id="$PULL" state=action_required workflow=2
  act check id="$PULL" state=startup_failure workflow=3
  checks
  answer '.checks | map(.state) == ["passed", "pending", "failed"] and (.[2].output | contains("test.yml"))'
  act trait name=no-actions
  checks
  answer '.checks | map(.state) == ["passed"]'
}

@test "a GitHub job's log is given as far as its error, and without what cleans up after it" {
  use github
  opened
  act check id="$PULL" state=failed output="$(printf '2026-01-01T00:00:00.0000000Z %s\n' 'expected 2' '##[error]Exit code 1.' 'Post job cleanup.' $(seq 2000))"
  checks
  answer '.checks[0].output == "unit:\nexpected 2\n##[error]Exit code 1.\n"'
}

@test "a GitHub job's log that is longer than any reply may be still gives its end" {
  use github
  opened
  act check id="$PULL" state=failed noise=34000 output=$'expected 2\n##[error]Exit code 1.\n'
  checks
  answer '.checks[0].output | endswith("expected 2\n##[error]Exit code 1.\n")'
}

@test "where GitHub has a merge queue, a merge joins it, at the head that was named" {
  use github
  opened
  act trait name=queue
  ask "pull-merge \"id\":\"$PULL\",\"sha\":\"$(printf %040d 1)\""
  refused refused 'head has changed'
  for _ in 1 2; do ask "pull-merge \"id\":\"$PULL\",\"sha\":\"$SHA\"" && answer .queued; done
  shown "$PULL" .queued
}

@test "a contributor who cannot push is told to list the approvers, and not that the token is wrong" {
  use github
  act trait name=no-push
  ask 'trust "person":{"name":"alice"}'
  refused refused 'list its maintainers as approvers'
}

@test "GitLab gives the log of a child pipeline that failed, and a skipped pipeline has not passed" {
  use gitlab
  opened
  act trait name=child
  act check id="$PULL" state=failed output='expected 2'
  checks
  answer '.checks[0].output | contains("expected 2")'
  act check id="$PULL" state=skipped
  checks
  answer '.checks[0].state == "pending"'
}

@test "in a service desk internal notes are not read, and Billhook's own comments are internal" {
  use jira
  id=$(act issue)
  act comment id="$id" body='Note: they are behind on payments'
  for retry in false true; do ask "post \"id\":\"$id\",\"body\":\"It cost 3 dollars\",\"mark\":\"$MARK\",\"retry\":$retry"; done
  shown "$id" '.properties | length == 2 and (.[1] | any(. == {key: "sd.public.comment", value: {internal: true}}))'
  ask "detail \"id\":\"$id\""
  answer ".comments | map(.mark) == [\"$MARK\"]"
}
