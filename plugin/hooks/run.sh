# The hook's shell reads this file itself, which saves a process on every call.

# A client started from a desktop has a shorter PATH than the person's terminal.
PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin:$HOME/.local/bin:${XDG_STATE_HOME:-$HOME/.local/state}/hookrein/bin"
if command -v hookrein >/dev/null 2>&1; then
    # What npm puts on the PATH starts Node.js, so go to the binary behind it.
    rest=$PATH:
    while folder=${rest%%:*} && rest=${rest#*:} && [ ! -x "$folder/hookrein" ] && [ -n "$rest" ]; do :; done
    for binary in "$folder"/../lib/node_modules/hookrein/node_modules/@hookrein/*/bin/hookrein; do
        [ ! -x "$binary" ] || exec "$binary" hook --client claude-code
    done
    exec hookrein hook --client claude-code
fi

# Without the binary nothing is blocked, and the person is told once a session.
session=$(sed -n 's/.*"session_id" *: *"\([A-Za-z0-9_-]*\)".*/\1/p' | head -n 1)
if [ -n "$session" ] && [ -d "${CLAUDE_PLUGIN_DATA:-}" ]; then
    told="$CLAUDE_PLUGIN_DATA/told"
    if grep -qsxF -e "$session" "$told"; then
        exit 0
    fi
    printf '%s\n' "$session" >>"$told"
fi
printf '%s\n' '{"systemMessage": "hookrein fault: the plugin cannot find the hookrein binary, so no call is checked. Run `cargo install --locked --path host` in a clone of hookrein, then `hookrein doctor`."}'
