// While the tests are failing, an edit that takes assertions out of a file is put to the person.

import { details, events, policy, text } from "./sdk/hookrein.js";

export const { describe, configure, evaluate } = policy({
  name: "keep-assertions",
  version: "0.1.0",
  settings: { runners: ["pytest"], marker: "assert" },
  triggers: ["action:modify"],
  needs: ["history"],
  rules: {
    weakened: {
      level: "ask",
      meaning: "An edit removes assertions while the tests are failing.",
      *check(call, { runners, marker }) {
        for (const change of details.changes()) {
          const [before, after] = [text(change.before), text(change.after)];
          if (before === undefined || after === undefined) continue;
          const lost = before.split(marker).length - after.split(marker).length;
          if (lost > 0 && events(1, { program: runners })[0]?.outcome === "failed") {
            const message = `The tests fail, and this removes ${lost} of their assertions. Fix the code.`;
            yield { target: change.path, message };
          }
        }
      },
    },
  },
});
