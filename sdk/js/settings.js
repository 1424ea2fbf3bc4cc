// Settings that take their keys and types from their defaults. An empty list holds strings, and an empty object takes
// any keys.

/** @param {unknown} value */
const typeOf = (value) => (Array.isArray(value) ? "array" : typeof value);

/**
 * @param {any} defaults
 * @param {boolean} [isTop]
 * @returns {object}
 */
export function schemaOf(defaults, isTop = true) {
  const type = typeOf(defaults);
  if (type === "array") return { type, items: schemaOf(defaults[0] ?? "", false) };
  if (type !== "object" || !(isTop || Object.keys(defaults).length)) return { type };
  const property = (/** @type {string} */ key) => [key, { ...schemaOf(defaults[key], false), default: defaults[key] }];
  return { type, properties: Object.fromEntries(Object.keys(defaults).map(property)), additionalProperties: false };
}

/**
 * @template S
 * @param {S} defaults
 * @param {any} value
 * @param {string} [place]
 * @returns {S}
 */
export function readSettings(defaults, value, place = "") {
  if (typeOf(value) !== typeOf(defaults)) {
    throw new Error(`\`${place}\` must be of type ${typeOf(defaults)}, not ${JSON.stringify(value)}`);
  }
  if (Array.isArray(defaults)) {
    /** @type {(item: unknown, index: number) => unknown} */
    const read = (item, index) => readSettings(defaults[0] ?? "", item, `${place}[${index}]`);
    return value.map(read);
  }
  const known = typeOf(defaults) === "object" ? Object.keys(/** @type {object} */ (defaults)) : [];
  if (place && !known.length) return value;
  /** @type {any} */
  const settings = { ...defaults };
  for (const [key, item] of Object.entries(value)) {
    const inner = place ? `${place}.${key}` : key;
    if (!known.includes(key)) {
      throw new Error(`unknown setting \`${inner}\`; expected one of ${known.join(", ") || "none"}`);
    }
    settings[key] = readSettings(settings[key], item, inner);
  }
  return settings;
}
