// Write hookrein policies in JavaScript or TypeScript:
// `export const { describe, configure, evaluate, afterCall, endOfTurn } = policy({...})`.
//
// `details`, `history`, `files`, `git` and `undo` are the contract's imports, as wit/ documents them. One that has no
// answer throws an error whose `payload` is the problem.

import * as details from "hookrein:policy/details@1.1.0";
import { log } from "hookrein:policy/diagnostics@1.1.0";
import * as files from "hookrein:policy/files@1.1.0";
import * as git from "hookrein:policy/git@1.1.0";
import * as history from "hookrein:policy/history@1.1.0";
import * as undo from "hookrein:policy/undo@1.1.0";

import { readSettings, schemaOf } from "./settings.js";

export { details, files, git, history, undo };

/** @import { Command, Effect, Judgement, Level, Problem } from "hookrein:policy/types@1.1.0" */
/** @import * as World from "hookrein:policy/policy-with-events@1.1.0" */

/** @typedef {import("hookrein:policy/types@1.1.0").Call} Call */
/** @typedef {import("hookrein:policy/types@1.1.0").CallResult} CallResult */
/** @typedef {import("hookrein:policy/types@1.1.0").Turn} Turn */

/**
 * A module's top level runs at build time, when there is no host to print to.
 * @type {(line: string) => void}
 */
let print = () => {};

/** @param {unknown} value */
function show(value) {
  if (typeof value !== "object" || value instanceof Error) return String(value);
  return JSON.stringify(value, (_, inner) => (typeof inner === "bigint" ? String(inner) : inner));
}

/** @param {unknown[]} values */
const write = (...values) => print(values.map(show).join(" "));

Object.assign(globalThis, { console: { log: write, info: write, warn: write, error: write, debug: write } });

/**
 * What a rule yields. The message tells the agent what is wrong and what to do instead.
 * @typedef {{ target: string, message: string, level?: Level }} Finding
 */

/**
 * @template S
 * @typedef {object} Rule
 * @property {Level | "off"} level
 * @property {string} meaning One sentence on what it catches.
 * @property {string} [explanation] A longer account for `hookrein rule`: what it catches, why, and what to do instead.
 * @property {boolean} [alwaysAsks] An approval of its ask is never remembered.
 * @property {{ flow?: Level | "off", strict?: Level | "off" }} [profiles]
 * @property {(call: Call, settings: S) => Iterable<Finding>} [check] Judges a proposed call.
 * @property {(call: Call, result: CallResult, settings: S) => Iterable<Finding>} [afterCall] Remarks on a call that has
 *   run. The agent reads each finding beside the result.
 * @property {(turn: Turn, settings: S) => Iterable<Finding>} [endOfTurn] Runs as the agent is about to hand back. A deny
 *   sends it back, and the rest is told to the person.
 */

/** Each function that a rule may have, and its event. */
const EVENTS = /** @type {const} */ ([
  ["check", "before-call"],
  ["afterCall", "after-call"],
  ["endOfTurn", "end-of-turn"],
]);

/**
 * An event that has a rule and no trigger gets the calls that the plain triggers match, or every turn.
 * @type {(wanted: string[], given: string[]) => string[]}
 */
function triggersFor(wanted, given) {
  const plain = given.filter((trigger) => !trigger.includes("event:"));
  const triggers = [...given];
  for (const event of wanted) {
    const own = `event:${event}`;
    if (given.some((trigger) => trigger.includes(own))) continue;
    if (event === "after-call" && plain.length) triggers.push(...plain.map((trigger) => `${own} & ${trigger}`));
    else if (event !== "before-call" || !plain.length) triggers.push(own);
  }
  if (triggers.join() === "event:before-call") return [];
  return triggers.filter((trigger) => wanted.includes("before-call") || !wanted.length || !plain.includes(trigger));
}

/**
 * @template {object} S
 * @param {object} definition
 * @param {string} definition.name
 * @param {string} definition.version
 * @param {S} [definition.settings] The defaults, which also fix the keys and their types.
 * @param {(settings: S) => void} [definition.validate] Throws to refuse the settings.
 * @param {string[]} [definition.triggers] As in wit/policy.wit.
 * @param {("history" | "files")[]} [definition.needs]
 * @param {Record<string, Rule<S>>} definition.rules By id.
 * @returns {Pick<typeof World, "describe" | "configure" | "evaluate" | "afterCall" | "endOfTurn">}
 */
export function policy({ name, version, settings = /** @type {S} */ ({}), validate, triggers = [], needs = [], rules }) {
  const declared = Object.entries(rules).map(([id, { level, meaning, explanation, alwaysAsks, profiles = {} }]) => ({
    id,
    meaning,
    level: level === "off" ? undefined : level,
    attributes: [
      ...Object.entries(profiles).map(([name, value]) => ({ name, value })),
      ...(explanation ? [{ name: "explanation", value: explanation }] : []),
      ...(alwaysAsks ? [{ name: "always-asks", value: "true" }] : []),
    ],
  }));
  const wanted = EVENTS.filter(([key]) => Object.values(rules).some((rule) => rule[key])).map(([, event]) => event);
  const idle = Object.entries(rules).find(([, rule]) => !EVENTS.some(([key]) => rule[key]));

  /** @type {(json: string, ask: (rule: Rule<S>, settings: S) => Iterable<Finding> | undefined) => Judgement} */
  function judge(json, ask) {
    print = log;
    const values = readSettings(settings, JSON.parse(json));
    /** @type {Judgement} */
    const judgement = { findings: [], unjudged: undefined };
    for (const [id, rule] of Object.entries(rules)) {
      const usual = rule.level === "off" ? "context" : rule.level;
      try {
        for (const { target, message, level = usual } of ask(rule, values) ?? []) {
          judgement.findings.push({ rule: id, level, target: String(target), message: String(message) });
        }
      } catch (error) {
        judgement.unjudged = reasonOf(error) ?? judgement.unjudged;
      }
    }
    return judgement;
  }

  return {
    describe: () => ({ name, version, needs, settingsSchema: JSON.stringify(schemaOf(settings)) }),

    configure(json) {
      print = log;
      try {
        if (idle) throw new Error(`the rule \`${idle[0]}\` has none of check, afterCall and endOfTurn`);
        const values = readSettings(settings, JSON.parse(json));
        validate?.(values);
      } catch (error) {
        throw error instanceof Error ? error.message : String(error);
      }
      return { rules: declared, triggers: triggersFor(wanted, triggers) };
    },

    evaluate: (call, json) => judge(json, ({ check }, values) => check?.(call, values)),
    afterCall: (call, result, json) => judge(json, ({ afterCall }, values) => afterCall?.(call, result, values)),
    endOfTurn: (turn, json) => judge(json, ({ endOfTurn }, values) => endOfTurn?.(turn, values)),
  };
}

/** @param {unknown} error */
function reasonOf(error) {
  const problem = /** @type {{ payload?: Problem } | undefined} */ (error)?.payload;
  if (problem) {
    // A recording has no files, and that is no fault.
    return problem.kind === "unavailable" ? undefined : problem.message;
  }
  log(error instanceof Error ? `${error}\n${error.stack}`.trimEnd() : String(error));
  return String(error);
}

/** @param {Command | undefined} command */
const nameOf = (command) => command?.argv[0]?.split("/").pop();

/**
 * The first value of an attribute. A flag has the value `"true"`.
 * @type {(record: Effect | Command | history.Event, name: string) => string | undefined}
 */
export const attribute = ({ attributes }, name) => attributes.find((each) => each.name === name)?.value;

/**
 * The program that causes an effect, without its folder.
 * @type {(call: Call, effect: Effect) => string | undefined}
 */
export const programOf = (call, effect) => nameOf(call.commands[effect.command ?? -1]);

/**
 * The commands that run this program, from whatever folder.
 * @type {(call: Call, program: string) => Command[]}
 */
export const commandsOf = (call, program) => call.commands.filter((command) => nameOf(command) === program);

/**
 * The arguments that do not start with a dash, and all after `--`. An option's separate value is among them.
 * @param {Command} command
 */
export function operands({ argv }) {
  const end = argv.includes("--") ? argv.indexOf("--") : argv.length;
  return [...argv.slice(1, end).filter((word) => !word.startsWith("-")), ...argv.slice(end + 1)];
}

const CHANGES = ["create", "modify", "delete", "move", "link", "chmod"];

/**
 * The effects that change something on this file system.
 * @type {(call: Call) => Effect[]}
 */
export const pathChanges = (call) =>
  call.effects.filter(({ action, target }) => CHANGES.includes(action) && target.kind === "path");

/**
 * A change's `before` or `after`, if there is a file and it is known.
 * @type {(content: details.Content) => string | undefined}
 */
export const text = (content) => (content.tag === "text" ? content.val : undefined);

/**
 * A file as UTF-8, without a byte order mark. Other bytes are the problem `invalid`.
 * @type {(path: string) => string}
 */
export const readText = (path) => decode(files.read(path), path);

/**
 * Like `readText`, as `HEAD` has the file. Undefined if it has no such file.
 * @param {string} path
 */
export function committedText(path) {
  const content = git.committedContent(path);
  return content == null ? undefined : decode(content, path);
}

/** Arguments in one call of a function, well under the engine's limit. */
const CHUNK = 8192;

/**
 * QuickJS has no `TextDecoder`. Its own functions do this with far less fuel than a loop would.
 * @type {(bytes: Uint8Array, path: string) => string}
 */
function decode(bytes, path) {
  const chunks = [];
  for (let at = 0; at < bytes.length; at += CHUNK) {
    chunks.push(Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + CHUNK)));
  }
  try {
    return decodeURIComponent(escape(chunks.join(""))).replace(/^\ufeff/, "");
  } catch (error) {
    if (!(error instanceof URIError)) throw error;
    const payload = { kind: "invalid", message: `${path} is not UTF-8 text` };
    throw Object.assign(new Error(payload.message), { payload });
  }
}

/**
 * The newest events that match one value of each name: `events(1, { program: ["pytest", "tox"], outcome: "ok" })`.
 * @param {number} limit
 * @param {Record<string, string | string[]>} [wanted]
 */
export function events(limit, wanted = {}) {
  const filter = Object.entries(wanted).flatMap(([name, values]) => [values].flat().map((value) => ({ name, value })));
  return history.events(filter, undefined, limit);
}
