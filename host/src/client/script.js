// `hookrein install` wrote this file, and replaces any change to it. `hookrein uninstall` removes it.
import { spawn } from "node:child_process";

const COMMAND = null;
const TIMEOUT_MS = 10000;

// Gives the hook's answer. A hook that fails stops nothing, unless it exits with 2.
function runHook(payload) {
  return new Promise((resolve) => {
    const output = [];
    const errors = [];
    const text = (chunks) => Buffer.concat(chunks).toString().trim();
    const finish = (answer) => {
      clearTimeout(timer);
      resolve(answer);
    };
    const fail = (why) => {
      const notice = `hookrein fault: the hook ${why}, so calls are not checked. Run \`hookrein doctor\`.`;
      finish({ notice, context: notice });
    };
    const timer = setTimeout(() => {
      fail("gave no answer in time");
      hook.kill("SIGKILL");
    }, TIMEOUT_MS);
    const hook = spawn(COMMAND, { shell: true, windowsHide: true });
    hook.stdout.on("data", (chunk) => output.push(chunk));
    hook.stderr.on("data", (chunk) => errors.push(chunk));
    hook.on("error", (error) => fail(`did not start (${error.message})`));
    hook.on("close", (status) => {
      if (status === 2) return finish({ decision: "deny", reason: text(errors) || "The hook stopped this call." });
      if (status !== 0) return fail(`failed (${text(errors) || `status ${status}`})`);
      try {
        finish(JSON.parse(text(output) || "{}") ?? {});
      } catch {
        fail("printed no answer");
      }
    });
    // A hook that reads nothing is told by its exit status.
    hook.stdin.on("error", () => {});
    hook.stdin.end(JSON.stringify(payload));
  });
}

