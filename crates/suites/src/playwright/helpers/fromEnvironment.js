import process from "node:process";

/**
 * A value with a secret in it, which no file holds.
 * @param {string} name
 */
export function fromEnvironment(name) {
  const value = process.env[name];
  if (!value) throw new Error(`set the environment variable ${name}`);
  return value;
}
