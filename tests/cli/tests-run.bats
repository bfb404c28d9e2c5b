#!/usr/bin/env bats
# What tests/run checks before it installs or builds.
# shellcheck disable=SC2016 # Quoted text is for other shells.
load helper

stand_in() { printf '#!/bin/sh\n%s\n' "$2" >"$TMP/$1" && chmod +x "$TMP/$1"; }

# A copy whose set-up exits 9, on a PATH with nothing but what the checks call.
setup() {
  common_setup
  mkdir -p "$TMP"/{top/tests,top/share,bin}
  cp "$TOP/tests/run" "$TMP/top/tests"
  ln -s "$(command -v dirname)" "$TMP/bin"
  stand_in top/share/setup 'exit 9'
  RUN=(env "PATH=$TMP/bin" "$TMP/top/tests/run")
}

@test "tests/run asks for root before it installs anything" {
  stand_in bin/id 'echo 1000'
  run -2 --separate-stderr "${RUN[@]}"
  assert_one_line 'as root'
}

@test "tests/run asks for micromamba before it installs anything, unless it has the programs" {
  stand_in bin/id 'echo 0'
  stand_in bin/gitea :
  stand_in bin/actionlint :
  run -2 --separate-stderr "${RUN[@]}"
  assert_one_line litestream micromamba
  stand_in bin/micromamba :
  run -9 "${RUN[@]}"
  mkdir -p "$HOME/.cache/billhook-tests/litestream/bin"
  mv "$TMP/bin/micromamba" "$HOME/.cache/billhook-tests/litestream/bin/litestream"
  run -9 "${RUN[@]}"
}
