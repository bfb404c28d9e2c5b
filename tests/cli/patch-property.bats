#!/usr/bin/env bats
load helper

@test "a random change under hostile settings arrives exactly, and is taken out exactly" {
  # shellcheck disable=SC2086 # PATCH_SEEDS is a list.
  python3 "$BATS_TEST_DIRNAME/random_patches.py" "$TMP" ${PATCH_SEEDS:-$(seq 12)}
}
