#!/bin/sh
# Builds policy.wasm. It needs wit-bindgen, and clang with a WASI libc. The argument is the contract's folder.
set -eu
cd "$(dirname "$0")"
wit-bindgen c "${1:-../../../wit}" --world policy --out-dir bindings
"${CC:-clang}" --target=wasm32-wasi -mexec-model=reactor -Os -Wall -Wextra -Wl,--strip-all \
  policy.c bindings/policy.c bindings/policy_component_type.o -o bindings/module.wasm
hookrein build . --module bindings/module.wasm
