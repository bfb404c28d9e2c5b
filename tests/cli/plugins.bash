# For the tests of the tracker plug-ins: the servers of tests/trackers, and ways to talk to both sides.
# shellcheck disable=SC2016,SC2034 # Quoted text is for other shells; the tests read these variables.
load helper

SIMULATED=(github gitlab jira linear)
MARK=0b5e7a52-3c1d-4f6e-9a80-123456789abc

setup() {
  common_setup
  start_servers
}

start_servers() {
  local kind url
  declare -gA URLS
  export no_proxy='*'
  mkfifo "$TMP/ports"
  background sh -c 'exec python3 -S "$0" "$1" >"$1/ports"' "$TOP/tests/trackers/server.py" "$TMP"
  disown
  while read -r kind url; do
    URLS[$kind]=$url
    [[ $kind != gitea ]] || break
  done <"$TMP/ports"
}

# use KIND: set the settings that `ask` sends, which a test may then change.
use() {
  KIND=$1 URL=${URLS[$1]} PROJECT=acme/shop LABEL=billhook TOKEN=right-token-0123456789 TIMEOUT=60
  case $KIND in
    jira | linear) PROJECT=ENG ;;
    gitea) TOKEN=$GITEA_BOT_TOKEN PROJECT=$(act project) ;;
  esac
}

# on KIND...: call the test's function `check` for each service.
on() {
  local kind
  for kind; do
    echo "checking $kind"
    use "$kind"
    check
  done
}

# act VERB [NAME=VALUE...]: do something at the service, as a person would. tests/trackers/world.py has the verbs.
act() {
  local pair data=()
  for pair in "${@:2}"; do data+=(--data-urlencode "$pair"); done
  curl -qsSf -X POST "${data[@]}" "${URLS[$KIND]}/_/$1"
}

# ask REQUEST...: run the plug-in on a hello and these. A request is its op, and then the members of a JSON object.
# $output gets the lines that follow the hello's answer, or that answer if it is an error.
ask() {
  local request lines=()
  for request in "hello \"url\":\"$URL\",\"project\":\"$PROJECT\",\"label\":\"$LABEL\",\"user\":\"bot@example.com\",\"token\":\"$TOKEN\",\"timeout\":$TIMEOUT" "$@"; do
    [[ $request == *' '* ]] || request+=' "unknown":1'
    lines+=("{\"op\":\"${request%% *}\",${request#* }}")
  done
  : >"$TMP/$KIND.log"
  output=$(printf '%s\n' "${lines[@]}" | "billhook-tracker-$KIND" 2>&1)
  if [[ $output == '{"ok":{}}'* ]]; then output=${output#*$'\n'}; else output=${output%%$'\n'*}; fi
  [[ -z $TOKEN ]] || refute_contains "$output" "$TOKEN"
}

# answers FILTER: it is true of the array of all that `ask` got. answer FILTER: of the one answer, which is no error.
answers() { jq -se "$1" <<<"$output" >/dev/null || fail "${output:0:4000}" "is not: $1"; }
answer() { answers "length == 1 and (.[0].ok | . != null and ($1))"; }

# refused CAUSE [TEXT]: all that `ask` got is that error.
refused() {
  [[ $output == "{\"error\":{\"cause\":\"$1\""*"${2-}"* && $output != *$'\n'* ]] || fail "${output:0:4000}" "is not: $*"
}

# requests [TEXT]: how many the last `ask` made.
requests() { grep -cF -- "${1-}" "$TMP/$KIND.log" || :; }

# shown ID FILTER: it is true of the issue or pull request, as the service itself has it.
shown() { assert_json "$(act show id="$1")" "$2"; }

# opened [MEMBERS]: push the branch billhook/7 and open a pull request from it. Sets $SHA and $PULL.
opened() {
  SHA=$(act push branch=billhook/7)
  ask "pull-open \"branch\":\"billhook/7\",\"base\":\"main\",\"title\":\"Fix it\",\"body\":\"Why\"${1:+,$1}"
  [[ $output =~ ^\{\"ok\":.*\"id\":\"([0-9]+)\" ]] || fail "$output"
  PULL=${BASH_REMATCH[1]}
}
