// Work is handed over tested, without debugging lines and without draft commits. It has a rule for each event.

import { attribute, committedText, events, git, policy, readText } from "./sdk/hookrein.js";

export const { describe, configure, evaluate, afterCall, endOfTurn } = policy({
  name: "clean-finish",
  version: "0.1.0",
  settings: { runner: "pytest", marker: "breakpoint()", draft: "WIP" },
  triggers: ["attribute:via=push", "event:after-call & changed:.py"],
  needs: ["history", "files"],
  rules: {
    draft: {
      level: "ask",
      meaning: "A push would send a draft commit.",
      *check(call, { draft }) {
        for (const push of call.effects) {
          if (attribute(push, "via") !== "push" || push.target.kind !== "remote") continue;
          for (const { id, message } of git.commitsToPush(call.cwd, push.target.resolved, "HEAD")) {
            if (message.startsWith(draft)) {
              const [first = "nothing"] = git.pathsOfCommit(call.cwd, id);
              const fix = id === git.head(call.cwd)?.id ? "Amend" : "Squash";
              yield { target: id, message: `This would push a draft, which changes ${first}. ${fix} that commit.` };
            }
          }
        }
      },
    },
    debugging: {
      level: "context",
      meaning: "A call left a debugging line in a file.",
      *afterCall(call, result, { marker }) {
        for (const { path, action } of result.changed ?? []) {
          if (!path.endsWith(".py") || action === "delete") continue;
          if (readText(path).includes(marker) && !committedText(path)?.includes(marker)) {
            yield { target: path, message: `The file now has \`${marker}\`. Take it out before you finish.` };
          }
        }
      },
    },
    untested: {
      level: "deny",
      meaning: "The tests have not passed since the last edit.",
      *endOfTurn(turn, { runner }) {
        const [edit] = events(1, { kind: ["edit", "write"], outcome: "ok" });
        if (edit && !events(1, { program: runner, outcome: "ok", after: String(edit.number) }).length) {
          yield { target: runner, message: `Run ${runner}, and fix what fails.` };
        }
      },
    },
  },
});
