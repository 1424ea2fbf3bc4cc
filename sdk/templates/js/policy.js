import { attribute, policy, programOf } from "./sdk/hookrein.js";

export const { describe, configure, evaluate, afterCall, endOfTurn } = policy({
  name: "{{name}}",
  version: "0.1.0",
  settings: { advice: "Ask the person to release it." },
  triggers: ["program:npm"],
  rules: {
    publish: {
      level: "deny",
      meaning: "Publishing a package to npm.",
      *check(call, { advice }) {
        for (const effect of call.effects) {
          if (attribute(effect, "via") === "publish" && programOf(call, effect) === "npm") {
            yield { target: effect.target.resolved, message: `Do not publish. ${advice}` };
          }
        }
      },
    },
  },
});
