import { commandsOf, operands, policy } from "./sdk/hookrein.js";

export const { describe, configure, evaluate } = policy({
  name: "{{name}}",
  version: "0.1.0",
  settings: { advice: "Ask the person to release it." },
  triggers: ["program:npm"],
  rules: {
    publish: {
      level: "deny",
      meaning: "Publishing a package to npm.",
      *check(call, { advice }) {
        for (const command of commandsOf(call, "npm")) {
          if (operands(command)[0] === "publish") yield { target: command.cwd, message: `Do not publish. ${advice}` };
        }
      },
    },
  },
});
