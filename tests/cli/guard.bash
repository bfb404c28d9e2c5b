# What the tests of the guard and of secrets share. Secrets are put together here, so that no test file holds one.
# shellcheck disable=SC2154 # `run` sets output.

# token START [LENGTH]: a made-up token of that form.
token() { printf '%s%.*s' "$1" "${2:-36}" "$(printf 'Q7ZK2M9XW4TB6R%.0s' {1..6})"; }
key_heading() { printf -- '-----%s OPENSSH %s KEY-----' BEGIN PRIVATE; }

# change SCRIPT [TICKET-ADD-OPTION...]: a new ticket, $ID, with what the script does as its commit.
change() {
  ID=$(ticket-add "${@:2}" 'Some work' | wt-cut | ticket-claim --release | jq -r .id)
  further "$1"
}
further() { (cd "$(wt "$ID")" && eval "$1" && git add -A && git commit -qm Work); }

# finds 'CHECK FILE LINE'...: the guard halts ticket $ID with just these findings.
finds() {
  run -1 --separate-stderr patch-guard "$ID"
  assert_record '.halt.code == "guard" and .halt.kind == "person" and .guard.passed == false' || return
  assert_equal "$(jq -r '.guard.findings[] | [.check, .file, .line | values] | join(" ")' <<<"$output")" "$(printf '%s\n' "$@")"
  handoff "$ID" >/dev/null 2>&1 || (($? == 1))
}

passes() {
  run -0 --separate-stderr patch-guard "$ID"
  assert_record '.guard == {passed: true, approved: false, findings: []}'
}

# nowhere TEXT: neither the last `run`, nor the store, nor any log has it.
nowhere() {
  refute_contains "$output${stderr-}" "$1" && assert_equal "$(grep -rlaF -- "$1" "$STATE" || :)" ''
}
