// Runs statewalk for a benchmark, and reads from Linux's /proc how much processor time it takes.

import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";

export const SEEDS = [1, 2, 3];

/** @param {number[]} numbers an odd count of them */
export function median(numbers) {
  return [...numbers].sort((a, b) => a - b)[numbers.length >> 1];
}

/** Each process with its parent and its clock ticks so far. */
function processes() {
  return readdirSync("/proc").filter(Number).flatMap((pid) => {
    try {
      const fields = readFileSync(`/proc/${pid}/stat`, "utf8").replace(/.*\) /s, "").split(" ").map(Number);
      return [{ pid: Number(pid), parent: fields[1], ticks: fields[11] + fields[12] }];
    } catch {
      return []; // It has just ended.
    }
  });
}

/**
 * @param {string[]} words
 * @returns {Promise<{ result: any, cpu: { own: number, children: number } }>}
 */
export async function statewalk(words) {
  const child = spawn(process.env.STATEWALK ?? "statewalk", [...words, "--json"], { stdio: ["ignore", "pipe", "ignore"] });
  const root = child.pid ?? -1;
  const family = new Map([[root, 0]]);
  const sampling = setInterval(() => {
    for (const { pid, parent, ticks } of processes()) if (family.has(pid) || family.has(parent)) family.set(pid, ticks);
  }, 250);
  const result = JSON.parse(await text(child.stdout).finally(() => clearInterval(sampling)));
  if (result.error) throw new Error(result.error);
  const own = family.get(root) ?? 0;
  return { result, cpu: { own, children: [...family.values()].reduce((sum, ticks) => sum + ticks, -own) } };
}

/**
 * Explores into a folder that is then removed.
 * @param {string} url
 * @param {string[]} flags
 */
export async function explore(url, flags) {
  const out = mkdtempSync(join(tmpdir(), "bench-"));
  try {
    return await statewalk(["explore", url, "--block-third-party", "--no-shrink", "--out", out, ...flags]);
  } finally {
    rmSync(out, { recursive: true });
  }
}
