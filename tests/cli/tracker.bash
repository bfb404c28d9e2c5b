# A repository whose tracker and forge are the folder $HUB; tests/rig/billhook-tracker-folder says what is in it.
# shellcheck disable=SC2016 # Quoted text is for jq and other shells.

# hub_setup: make $HUB, and the repository's origin in it.
hub_setup() {
  HUB=$TMP/hub
  mkdir -p "$HUB/issues" "$HUB/pulls" "$TMP/bin"
  ln -sf "$TOP/tests/rig/billhook-tracker-folder" "$TMP/bin"
  export HUB PATH=$TMP/bin:$PATH
  git clone -q --bare . "$HUB/origin.git"
  git remote add origin "$HUB/origin.git"
  git fetch -q origin
}

# tracked SCRIPT [LINE...]: make SCRIPT the agent, and $HUB the tracker. The lines follow those of [tracker].
tracked() { agent "$1" '[tracker]' 'kind = "folder"' "project = '$HUB'" 'interval = 0' "${@:2}"; }

tracked_setup() {
  common_setup
  hub_setup
  tracked 'cat >"$TMP/prompt"; echo "$BILLHOOK_RUN" >>"$BILLHOOK_TICKET.txt"'
}

edit_json() { jq -c "def by(\$name): {by: {name: \$name}, at: (now | todate)}; ${2:-.} | .updated = (now | todate)" "${@:3}" >"$1.new" && mv "$1.new" "$1"; }

# issue N [JQ]: make or change an issue. A new one was labelled by ana, an approver, and is the ticket t-N.
issue() {
  [[ -e $HUB/issues/$1 ]] || printf '{"id":"%s","name":"t-%s","url":"https://tracker.invalid/%s","title":"Issue %s","body":"Do it.",
    "state":"open","labels":["billhook"],"labelled":{"by":{"name":"ana"},"at":"2026-01-01T00:00:00Z"},"edits":[],"blockers":[],"comments":[]}' \
    "$1" "$1" "$1" "$1" >"$HUB/issues/$1"
  edit_json "$HUB/issues/$1" "${2-}" "$HUB/issues/$1"
}

pull() { edit_json "$HUB/pulls/$1" "$2" "$HUB/pulls/$1"; }

# comment N WHO TEXT
comment() { edit_json "$HUB/issues/$1" '.comments += [by($who) + {id: (.comments | length), body: $text}]' --arg who "$2" --arg text "$3" "$HUB/issues/$1"; }

# review N WHO VERDICT [JQ-OBJECT]: of the commit that the pull request has now.
review() {
  local sha
  sha=$(git -C "$HUB/origin.git" rev-parse "$(jq -r .branch "$HUB/pulls/$1")")
  pull "$1" ".reviews += [by(\"$2\") + {id: (.reviews | length), verdict: \"$3\", sha: \"$sha\"} + ${4:-null}]"
}

# elsewhere BRANCH SCRIPT: someone changes a branch of origin from a clone of their own.
elsewhere() (
  [[ -d $TMP/other ]] || git clone -q "$HUB/origin.git" "$TMP/other"
  cd "$TMP/other" && git fetch -q && git checkout -q --detach "origin/$1" && eval "$2" && git push -q origin "HEAD:refs/heads/$1"
)

# squash N: merge a pull request as a forge does.
squash() {
  local branch
  branch=$(jq -r .branch "$HUB/pulls/$1")
  elsewhere main "git merge -q --squash origin/$branch >/dev/null && git commit -qm 'Squashed'"
  pull "$1" ". + {state: \"merged\", sha: \"$(origin rev-parse "$branch")\", merge_sha: \"$(origin rev-parse main)\"}"
}

origin() { git -C "$HUB/origin.git" "$@"; }
fails() { echo "{\"cause\":\"$2\",\"message\":\"${3:-it fails}\"${4:+,$4}}" >"$HUB/fail-$1"; }
synced() { ticket-sync "$@" >/dev/null; }
ran() { billhook run "$@" >/dev/null; }
assert_issue() { assert_json "$(<"$HUB/issues/$1")" "$2"; }
assert_pull() { assert_json "$(<"$HUB/pulls/$1")" "$2"; }
assert_pulls() { assert_equal "$(find "$HUB/pulls" -type f | wc -l)" "$1"; }
assert_statuses() { assert_equal "$(ticket-list --all | jq -rs 'map("\(.id)=\(.status)") | join(" ")')" "$*"; }
