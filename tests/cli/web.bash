# What the tests of billhook web share.
# shellcheck disable=SC2034 # The tests read these.
load runs

# serve [OPTION...]: start the server, $SERVER, at $ADDRESS, which is made of $BASE, $PORT and $TOKEN.
serve() {
  : >"$TMP/address"
  background billhook-web --port 0 "$@" >"$TMP/address"
  SERVER=$PID
  disown
  eventually test -s "$TMP/address"
  ADDRESS=$(<"$TMP/address")
  BASE=${ADDRESS%%/\?*} TOKEN=${ADDRESS##*=}
  PORT=${BASE##*:}
  export ADDRESS SERVER PORT
}

# api PATH [CURL-OPTION...]: the answer to a request with the token. code: the status of any request, with its body in $TMP/body.
api() { curl -sS --noproxy '*' -H "Authorization: Bearer $TOKEN" "${@:2}" "$BASE/api/$1"; }
code() { curl -sS --noproxy '*' --path-as-is -o "$TMP/body" -w '%{http_code}' "${@:2}" "$BASE$1"; }

# browse NAME: run tests/web/NAME.js against $ADDRESS, in Chromium.
browse() {
  local node
  node=$(PATH=$ORIGINAL_PATH command -v node)
  BROWSER_PATH=$ORIGINAL_PATH "$node" "$TOP/tests/web/$1.js" 3>&-
}
