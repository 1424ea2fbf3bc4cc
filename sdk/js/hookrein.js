// Write hookrein policies in JavaScript: `export const { describe, configure, evaluate } = policy({...})`.
//
// `details`, `history`, `files` and `git` are the contract's imports, as wit/ documents them. One that has no answer
// throws an error whose `payload` is the problem.

import * as details from "hookrein:policy/details@1.0.0";
import { log } from "hookrein:policy/diagnostics@1.0.0";
import * as files from "hookrein:policy/files@1.0.0";
import * as git from "hookrein:policy/git@1.0.0";
import * as history from "hookrein:policy/history@1.0.0";

import { readSettings, schemaOf } from "./settings.js";

export { details, files, git, history };

/** @import { Call, Command, Effect, Judgement, Level, Problem } from "hookrein:policy/types@1.0.0" */
/** @import * as World from "hookrein:policy/policy@1.0.0" */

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
 * @property {{ flow?: Level | "off", strict?: Level | "off" }} [profiles]
 * @property {(call: Call, settings: S) => Iterable<Finding>} check
 */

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
 * @returns {Pick<typeof World, "describe" | "configure" | "evaluate">}
 */
export function policy({ name, version, settings = /** @type {S} */ ({}), validate, triggers = [], needs = [], rules }) {
  const declared = Object.entries(rules).map(([id, { level, meaning, profiles = {} }]) => ({
    id,
    meaning,
    level: level === "off" ? undefined : level,
    attributes: Object.entries(profiles).map(([name, value]) => ({ name, value })),
  }));
  return {
    describe: () => ({ name, version, needs, settingsSchema: JSON.stringify(schemaOf(settings)) }),

    configure(json) {
      print = log;
      try {
        const values = readSettings(settings, JSON.parse(json));
        validate?.(values);
      } catch (error) {
        throw error instanceof Error ? error.message : String(error);
      }
      return { rules: declared, triggers };
    },

    evaluate(call, json) {
      print = log;
      const values = readSettings(settings, JSON.parse(json));
      /** @type {Judgement} */
      const judgement = { findings: [], unjudged: undefined };
      for (const [rule, { level: usual, check }] of Object.entries(rules)) {
        try {
          for (const { target, message, level = usual === "off" ? "context" : usual } of check(call, values)) {
            judgement.findings.push({ rule, level, target: String(target), message: String(message) });
          }
        } catch (error) {
          judgement.unjudged = reasonOf(error) ?? judgement.unjudged;
        }
      }
      return judgement;
    },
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
 * The newest events that match one value of each name: `events(1, { program: ["pytest", "tox"], outcome: "ok" })`.
 * @param {number} limit
 * @param {Record<string, string | string[]>} [wanted]
 */
export function events(limit, wanted = {}) {
  const filter = Object.entries(wanted).flatMap(([name, values]) => [values].flat().map((value) => ({ name, value })));
  return history.events(filter, undefined, limit);
}
