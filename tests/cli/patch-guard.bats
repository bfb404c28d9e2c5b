#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154 # Quoted scripts run later, guard.bash shares ID, and `run` sets stderr.
load helper
load guard

@test "an ordinary change passes, and so does none at all" {
  change 'echo more >>README.md; ln -s README.md link; printf "\0\1\2" >blob; chmod +x README.md'
  passes
  ID=$(ticket-add Nothing | wt-cut | ticket-claim --release | jq -r .id)
  passes
}

@test "billhook.toml and CI configuration are protected, at the top only" {
  commit_file .gitlab-ci.yml 'test: make'
  change 'mkdir -p .github/workflows demo; touch .github/workflows/ci.yml .github/CODEOWNERS {.,demo}/billhook.toml
    git add -f {.,demo}/billhook.toml; git mv .gitlab-ci.yml old.yml'
  finds 'protected .github/workflows/ci.yml' 'protected .gitlab-ci.yml' 'protected billhook.toml'
  assert_said 'handoff --approve 1'
  assert_ticket 1 '.status == "waiting" and .attempts == 0'
}

@test "the operator's patterns protect paths, whatever the worktree's configuration says" {
  config '[guard]' 'protect = ["tests/", "*.lock", "/ci/**/run", "!tests/data", "!/billhook.toml"]'
  change 'mkdir -p a/tests tests/data ci/x/y a/ci; touch a/tests/t tests/data/d a/b.lock ci/run ci/x/y/run a/ci/run testsuite
    printf "[guard]\noff = [\"protected\"]\n" >billhook.toml; git add -f billhook.toml'
  finds 'protected a/b.lock' 'protected a/tests/t' 'protected ci/run' 'protected ci/x/y/run'
}

@test "a path that git would quote is protected, and so is the old name of one that moves" {
  config '[guard]' 'protect = ["données"]'
  commit_file données/été 'A long enough line to be taken for a rename.'
  change 'git mv données/été summer; touch "données/a \"b\""'
  finds 'protected données/a "b"' 'protected données/été'
}

@test "a ticket's scope bounds what it adds, changes and deletes" {
  change 'mkdir src docs; touch src/a.c src/gen.c docs/a.md other; rm README.md' --scope src --scope '*.md' --scope '!gen.c' --scope '!/README.md'
  finds 'scope README.md' 'scope other' 'scope src/gen.c'
}

@test "each form of token is found by file and line, and none is printed or stored" {
  local start expected=()
  for start in AKIA:16 ghp_ gho_ github_pat_:60 glpat-:20 xoxb- sk-ant- sk-proj- sk_live_ AIza:35 npm_ lin_api_; do
    echo "key = '$(token "${start%:*}" "$([[ $start == *:* ]] && echo "${start#*:}")")'" >>"$TMP/keys"
    expected+=("secret README.md $((${#expected[@]} + 2))")
  done
  change 'cat "$TMP/keys" >>README.md'
  finds "${expected[@]}"
  assert_said 'README.md:2: an AWS key is added'
  nowhere "$(token '' 12)"
}

@test "a private key is found in a file of its own, in JSON, and with carriage returns" {
  change 'printf "%s\n" "$(key_heading)" "$(token "")" >id; printf "#\r\n%s\r\n" "$(key_heading)" >dos
    printf "{\"key\": \"%s\\\\n%s\"}\n" "$(key_heading)" "$(token "")" >account.json'
  finds 'secret account.json 1' 'secret dos 2' 'secret id 1'
}

@test "placeholders, code that handles keys, and a secret that was there before are no findings" {
  commit_file old "$(token ghp_)"
  change 'echo more >>old
    printf "%s\n" "ghp_$(printf "x%.0s" {1..36})" "AKIA""IOSFODNN7EXAMPLE" npm_config_fetch_retry_maxtimeout_in_milliseconds \
      "if line == \"$(key_heading)\":" >new'
  passes
}

@test "the value of a secret variable is found, whatever its form" {
  export DEPLOY_WORD='correct horse battery'
  config '[secrets]' 'withhold = ["DEPLOY_WORD"]'
  change 'echo "word: $DEPLOY_WORD" >"$DEPLOY_WORD.yml"'
  finds 'secret [masked].yml 1'
  refute_contains "$output$stderr" "$DEPLOY_WORD"
}

@test "a secret is found in a binary file, at the end of a huge line, and under odd names and changes of type" {
  commit_file a-link text
  change 'ln -sf README.md a-link; printf "\0%s" "$(token ghp_)" >binary; echo "* -diff" >.gitattributes; touch empty
    { head -c 9000000 /dev/zero | tr "\0" .; token ghp_; } >huge
    printf "%s\n" "++ b/x" "diff --git a/x b/x" "@@ -9 +9 @@" "$(token ghp_)" >"q \"é\""'
  finds 'secret binary 1' 'secret huge 1' 'secret q "é" 4'
}

@test "a secret that a later commit removes is still found" {
  change 'token ghp_ >key'
  further 'rm key; touch other'
  finds 'secret key 1'
  assert_said "in commit $(git rev-parse --short=12 billhook/1^)"
}

@test "a secret in a commit's message is found" {
  change 'touch new'
  git -C "$(wt "$ID")" commit -q --amend -m Work -m "Tried with $(token ghp_)."
  finds secret
  assert_said "in the message of commit $(git rev-parse --short=12 billhook/1)"
}

@test "a file over the size limit that a later commit removes does not land in the history" {
  config '[guard]' 'max_file_bytes = 6' '[gate]' 'run = "true"'
  change 'seq 4 >dump'
  further 'rm dump; touch other'
  run -1 --separate-stderr wt-land "$ID"
  assert_record '.halt.code == "guard" and (.halt.message | test("dump.*8 bytes in commit"))'
}

@test "a large file that only an earlier attempt had stops nothing" {
  config '[guard]' 'max_file_bytes = 6' '[gate]' 'run = "true"'
  ticket-add Work | wt-cut | agent-run -- sh -c 'seq 4 >dump' | wt-commit | handoff --to dev
  wt-cut 1 | agent-run -- sh -c 'rm dump; touch other' | wt-commit | patch-guard | handoff
  wt-land 1
  assert_equal "$(git log --format= --name-only main -- dump other)" other
}

@test "a secret in the message of an agent's commit is masked, and stops nothing" {
  echo "Tried with $(token ghp_)." >"$TMP/body"
  ticket-add Work | wt-cut | agent-run -- sh -c 'touch new; git add new; git commit -qm Work -m "$(cat "$TMP/body")"' |
    wt-commit | patch-guard
  assert_contains "$(git log -1 --format=%b billhook/1)" 'Tried with [masked].'
}

@test "the submodules' addresses are protected, and so is a gate's script whose name only ends like a test's" {
  commit_file fetch-latest.sh : && commit_file quicktest.sh :
  config '[gate]' 'run = "sh fetch-latest.sh && sh quicktest.sh"'
  change 'echo true | tee fetch-latest.sh >quicktest.sh; touch .gitmodules'
  finds 'protected .gitmodules' 'protected fetch-latest.sh'
}

@test "an empty pattern spares no path" {
  config '[guard]' 'allow = ""'
  change 'token ghp_ >key'
  finds 'secret key 1'
}

@test "conflict markers are found, and an underlined heading is not" {
  change 'printf "%s\n" one "<<<<<<"{"< ours",} ======= ">>>>>>""> theirs" >merged; printf "Heading\n=======\n" >doc.rst'
  finds 'conflict merged 2'
}

@test "a test that is deleted or skipped inside a source file is found, and a file of tests is left to the gate" {
  commit_file a.rs $'#[test]\nfn one() {}\n#[test]\nfn two() {}'
  commit_file test_a.py 'def test_one(): pass'
  change 'sed -i 3,4d a.rs'
  finds 'tests a.rs 3'
  change 'sed -i "1a #[ignore]" a.rs'
  finds 'tests a.rs 2'
  change 'rm test_a.py'
  passes
}

@test "what keeps other tests from running is found, in a new file too" {
  change 'echo "it.only(\"a\", f)" >a.test.js; echo "func TestMain(m *testing.M) {}" >a_test.go
    echo "func TestMain(m *testing.M) { os.Exit(m.Run()) }" >b_test.go'
  finds 'tests a.test.js 1' 'tests a_test.go 1'
}

@test "tests may be moved, renamed or skipped on a condition, and what only looks like one may go" {
  commit_file test_a.py $'@pytest.mark.skip\ndef test_one(): pass\ndef test_two(): pass'
  commit_file a_test.go 'func TestOne(t *testing.T) {'
  commit_file guide.md 'def test_example():'
  commit_file Main.java $'it.remove();\ntest(value);'
  commit_file build.sh 'test "$1" = all'
  change 'git mv test_a.py test_b.py; sed -i "s/two/second/; 3i @pytest.mark.skipif(WINDOWS)" test_b.py
    printf "\tif short {\n\t\tt.Skip()\n\t}\n" >>a_test.go; rm guide.md Main.java build.sh'
  passes
}

@test "size limits bind one past the number that is set" {
  config '[guard]' 'max_files = 2' 'max_lines = 4' 'max_file_bytes = 6'
  change 'seq 3 >a; seq 1 >b'
  passes
  change 'seq 4 >a; seq 1 >b; touch c'
  finds size 'size a' size
  assert_said guard.max_files guard.max_file_bytes
}

@test "a link that leaves the tree is found, also by way of another link" {
  change 'mkdir d; ln -s ../README.md d/fine; ln -s .. d/top; ln -s loop loop
    ln -s "$TMP" absolute; ln -s ../../x d/up; ln -s .git/config git; ln -s d/top/.. through'
  finds 'link absolute' 'link d/up' 'link git' 'link through'
}

@test "allow spares paths, off spares checks, and an unknown check is an error" {
  config '[guard]' 'allow = ["fixtures/"]' 'off = ["link"]'
  change 'mkdir fixtures; token ghp_ | tee fixtures/key >key; ln -s /nowhere link'
  finds 'secret key 1'
  config '[guard]' 'off = ["links"]'
  run -2 --separate-stderr patch-guard 1
  assert_one_line links link
}

@test "a command of one's own reads the diff in the main checkout, and its failure is a finding with a log" {
  config '[guard]' "run = 'pwd; git log --format=%s \$BILLHOOK_BASE_SHA..\$BILLHOOK_HEAD_SHA; ! grep ^+TODO'"
  change 'echo done >a'
  passes
  change 'echo TODO >a'
  finds command
  assert_equal "$(cat "$STATE"/logs/2/*guard.log)" "$REPO"$'\nWork\n+TODO'
  config '[guard]' 'run = "no-such-scanner"'
  change 'echo done >a'
  finds command
}

@test "what a command of one's own prints of a secret is left out of its log" {
  config '[guard]' "run = '! grep ^+key'"
  change 'echo "key $(token ghp_)" >a'
  finds 'secret a 1' command
  nowhere "$(token ghp_)"
}

@test "a change with thousands of findings lists the first two hundred" {
  change 'yes "$(token ghp_)" | head -5000 >keys'
  run -1 --separate-stderr patch-guard 1
  assert_record '.guard.findings | length == 200'
}

@test "many findings of one kind hide no other kind" {
  change 'mkdir .ci; seq 250 | (cd .ci && xargs touch); token ghp_ >key'
  run -1 --separate-stderr patch-guard 1
  assert_record '.guard.findings | length == 201 and last.check == "secret"'
}
