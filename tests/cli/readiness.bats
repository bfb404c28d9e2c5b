#!/usr/bin/env bats
load helper

@test "readiness and order agree with a plain model after random edits" {
  for seed in 1 2; do
    new_repo "$TMP/$seed"
    (cd "$TMP/$seed" && python3 "$BATS_TEST_DIRNAME/readiness.py" "$seed" 150)
  done
}
