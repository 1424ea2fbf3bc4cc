#!/bin/sh
# Builds policy.wasm. It needs only Go.
set -eu
cd "$(dirname "$0")"
GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -ldflags=-s -o module.wasm .
hookrein build . --module module.wasm
