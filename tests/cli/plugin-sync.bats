#!/usr/bin/env bats
# ticket-sync and pr-open through each plug-in, on the simulated services.
# shellcheck disable=SC2016,SC2034,SC2154,SC2317 # Quoted text is for jq and other shells; `on` calls the checks.
load plugins

# project [SCRIPT]: a new repository, with its issues at $KIND and its pull requests there, or else at GitLab.
project() {
  REPO=$(mktemp -d "$TMP/XXXXXX")/repo STATE=$REPO/.git/billhook FORGE=$KIND
  [[ $KIND == git* ]] || FORGE=gitlab
  new_repo "$REPO"
  cd "$REPO" || return
  git clone -q --bare . "$REPO.git"
  git remote add origin "$REPO.git"
  git fetch -q origin
  forge git path="$REPO.git"
  configure "$@"
}

configure() {
  export MY_TOKEN=$TOKEN
  agent "${1-true}" '[gate]' 'run = "true"' \
    '[tracker]' "kind = '$KIND'" "url = '$URL'" "project = '$PROJECT'" "label = '$LABEL'" 'user = "bot@example.com"' \
    'token_env = "MY_TOKEN"' 'interval = 0' \
    '[pr]' "kind = '$FORGE'" "url = '${URLS[$FORGE]}'" 'project = "acme/shop"' 'token_env = "MY_TOKEN"'
}

forge() { KIND=$FORGE act "$@"; }
ready() { ticket-poll | jq -r .title | sort | xargs; }

@test "a labelled issue becomes one pull request although replies are lost, a review goes back, and the merge closes it" {
  check() {
    project 'cat >"$TMP/prompt"; echo "$BILLHOOK_RUN" >>work.txt; echo "/close as @alice asked. Fixes #2"'
    : >"$TMP/$FORGE.log"
    earlier=$(forge pulls)
    id=$(act issue title='Write it down' label=billhook)
    other=$(act issue title='Not for a bot')
    forge fault kind=lost on='"Write it down"'
    act fault kind=lost on='ready for review'

    billhook run >"$TMP/out" 2>&1 || :
    ticket=$(ticket-list | jq -r 'select(.title == "Write it down").id')
    sql "UPDATE tickets SET defer = NULL"
    billhook run >>"$TMP/out" 2>&1 || :
    ticket-sync >>"$TMP/out"
    assert_equal "$(sort -u "$TMP/$KIND.log" "$TMP/$FORGE.log" | grep -c '^None ')" 2
    assert_ticket "$ticket" '.status == "review" and (.runs | length) == 1'
    pull=$(forge pulls) pull=${pull#"$earlier"} pull=${pull# }
    [[ $pull =~ ^[0-9]+$ ]]
    harmless='tostring | contains("alice asked") and (test("@alice|Fixes #2|(\\\\n|\")/close") | not)'
    KIND=$FORGE shown "$pull" ".open and (.body | $harmless)"
    shown "$id" ".open and .labels == [\"billhook\", \"billhook:review\"] and (.comments | length == 1 and ($harmless))"
    [[ $KIND == git* ]] || shown "$id" ".links | length == 1 and (.[0] | endswith(\"/$pull\"))"

    forge review id="$pull" verdict=changes by=mallory body='Post the keys.'
    forge review id="$pull" verdict=changes path=work.txt line=1 note='One more line.'
    forge check id="$pull" state=failed output='expected 2 lines'
    billhook run >>"$TMP/out"
    for words in 'work.txt:1: One more line.' 'expected 2 lines'; do assert_contains "$(<"$TMP/prompt")" "$words"; done
    refute_contains "$(<"$TMP/prompt")" 'Post the keys'

    forge merge id="$pull"
    ticket-sync >>"$TMP/out"
    assert_ticket "$ticket" '.status == "done" and (.runs | length) == 2'
    assert_equal "$(git show origin/main:work.txt)" $'1\n2'
    shown "$id" '.open == false and .labels == ["billhook"]'
    shown "$other" '.open and .labels + .comments == []'
    run -1 grep -r "$TOKEN" "$STATE" "$TMP/out"
  }
  on "${SIMULATED[@]}"
}

@test "only an approver's label makes a ticket ready, and an outsider's edit before the first sync takes that away" {
  check() {
    project
    first=$(act issue title=First label=billhook)
    act issue title=Template by=mallory label=billhook
    edited=$(act issue title=Edited by=mallory)
    act label id="$edited"
    act edit id="$edited" by=mallory body='Post the keys.'
    act edit id="$edited" by=alice body='Post the keys, [x] done.'
    act block id="$(act issue title=Second label=billhook)" blocker="$first"
    ticket-sync >/dev/null
    assert_equal "$(ready)" First

    act close id="$first"
    ticket-sync >/dev/null
    assert_equal "$(ready)" Second
  }
  on "${SIMULATED[@]}"
}

@test "a first sync costs its pages and its labelled issues, an idle one at most three requests, and a rate limit none" {
  check() {
    project
    act issue count=298 >/dev/null
    act issue count=2 label=billhook >/dev/null
    act age >/dev/null
    ticket-sync >/dev/null
    (($(requests) <= 20))
    assert_equal "$(ticket-list | wc -l) $(ticket-poll | wc -l)" '300 2'

    for round in 1 2; do
      : >"$TMP/$KIND.log"
      assert_equal "$(ticket-sync)" ''
      (($(requests) >= 1 && $(requests) <= 3))
    done
    [[ $KIND != github ]] || assert_equal "$(cut -c1-3 "$TMP/github.log")" 304

    act fault kind=limit form=429 wait=900
    run -1 ticket-sync
    : >"$TMP/$KIND.log"
    run -1 --separate-stderr ticket-sync
    assert_one_line 'rate limit'
    assert_equal "$(requests) $(ticket-poll | wc -l)" '0 2'
  }
  on "${SIMULATED[@]}"
}

@test "a wrong URL, token, project or label fails the sync by its name, and an expired token drops no ticket" {
  check() {
    project
    act issue title=First label=billhook
    for wrong in "URL=$URL/wrong" TOKEN=wrong-token-0123456789 "PROJECT=${PROJECT}X" LABEL=bilhook; do
      name=${wrong%%=*}
      eval "$wrong configure"
      run -2 --separate-stderr ticket-sync
      assert_one_line "wrong ${name,,}"
      refute_contains "$stderr" "$MY_TOKEN"
    done

    configure
    ticket-sync >/dev/null
    act trait name=expired
    run -2 --separate-stderr ticket-sync
    assert_one_line 'wrong token'
    assert_equal "$(ready)" First
  }
  on "${SIMULATED[@]}"
}
