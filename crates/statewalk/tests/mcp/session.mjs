// Connects the official client of the Model Context Protocol to `statewalk mcp`, in a folder of its own.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { getEncoding } from "js-tiktoken";

const encoding = getEncoding("o200k_base");

export const tokens = (text) => encoding.encode(text).length;

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await new Promise((done) => server.on("listening", done));
  const { port } = server.address();
  await new Promise((done) => server.close(done));
  return port;
}

export function listens(port) {
  return new Promise((done) => {
    const socket = connect(port, "127.0.0.1", () => done(Boolean(socket.destroy())));
    socket.on("error", () => done(false));
  });
}

export async function eventually(what, holds) {
  for (const began = Date.now(); !(await holds()); await sleep(20)) assert.ok(Date.now() - began < 120_000, `never saw: ${what}`);
}

export async function openSession(test, files, flags = []) {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "mcp-")));
  const [folder, temporary] = [join(top, "project"), join(top, "temporary")];
  const write = (name, text) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  };
  [folder, temporary].forEach((own) => mkdirSync(own));
  Object.entries(files).forEach(([name, text]) => write(name, text));
  const env = { ...process.env, TMPDIR: temporary, SHOP_PASSWORD: "demo-pass-1" };
  const transport = new StdioClientTransport({ command: process.env.STATEWALK, args: ["mcp", ...flags], cwd: folder, env });
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  test.after(() => client.close().then(() => rmSync(top, { recursive: true, force: true })));

  /** Every answer that was not asked to be longer is held to the budget. */
  async function call(name, args = {}, options = {}) {
    const answer = await client.callTool({ name, arguments: args }, undefined, { timeout: 600_000, ...options });
    const [{ text }, picture] = answer.content;
    assert.ok(args.max_tokens || tokens(text) + (picture ? (768 * 576) / 750 : 0) < 2000, text);
    return { text, picture, isError: answer.isError };
  }
  return {
    client, transport, folder, write, call,
    read(name) {
      try {
        return readFileSync(join(folder, name), "utf8");
      } catch {
        return "";
      }
    },
    hasBrowser: () => execFileSync("ps", ["-A", "-ww", "-o", "args"], { encoding: "utf8" }).includes(`--user-data-dir=${temporary}`),
    async refuses(name, args, cause) {
      const { text, isError } = await call(name, args);
      assert.ok(isError, text);
      assert.match(text, cause);
    },
  };
}
