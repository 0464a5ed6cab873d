// How a call ends when it is cancelled, and when its client goes away. With STATEWALK_TIMED set, a cancel may take 2 s.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { eventually, freePort, listens, openSession } from "./session.mjs";

const PAGE = `<h1>Desk</h1><button onclick="null.lend()">Lend</button><input aria-label=Title>
  <button onclick="document.body.append(Object.assign(document.createElement('a'), { href: '#' + Math.random(), text: 'Book' }))">Add</button>`;

/** Starts a run that would go on for an hour, and waits until it has a finding. */
async function startExploring(t) {
  const [port, cancel] = [await freePort(), new AbortController()];
  const flags = ["--target", `http://127.0.0.1:${port}/`, "--start", `python3 -m http.server --bind 127.0.0.1 ${port}`];
  const session = await openSession(t, { "index.html": PAGE, "statewalk.toml": "strategy = 'random'" }, flags);
  const ended = session.call("explore", { seconds: 3600 }, { signal: cancel.signal }).catch((error) => error);
  await eventually("a finding", () => session.read("statewalk-out/1/trace.jsonl").includes('{"finding"'));
  assert.ok(session.hasBrowser());
  return { ...session, cancel, ended, isOver: async () => !session.hasBrowser() && !(await listens(port)) };
}

async function timed(t, what, holds) {
  const began = performance.now();
  await eventually(what, holds);
  const seconds = (performance.now() - began) / 1000;
  t.diagnostic(`${what} after ${seconds.toFixed(2)} s`);
  return seconds;
}

function storedRun({ folder }) {
  try {
    execFileSync(process.env.STATEWALK, ["report", "--json"], { cwd: folder });
  } catch (error) {
    return JSON.parse(error.stdout);
  }
  assert.fail("the run has no finding");
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test("cancelling stops a run with no further step, and keeps it", async (t) => {
  const session = await startExploring(t);
  session.cancel.abort();
  const seconds = await timed(t, "the run's end", async () => session.read("statewalk-out/1/report.html") && !session.hasBrowser());
  assert.ok(!process.env.STATEWALK_TIMED || seconds < 2);
  await eventually("the server's end", session.isOver);
  assert.ok((await session.ended) instanceof Error);
  const { stopped, findings } = storedRun(session);
  assert.deepEqual([stopped, findings.map(({ attempts }) => attempts)], ["interrupted", [0]]);
  assert.match((await session.call("list_findings")).text, /1 finding; the run was cut short[^]*TypeError/);
  assert.match((await session.call("replay", { id: findings[0].id })).text, /^reproduced/);
});

for (const [how, leave] of [
  ["closes its pipe", ({ transport }) => transport._process.stdin.end()],
  ["sends a signal", ({ transport }) => process.kill(transport.pid, "SIGTERM")],
  ["kills the server", ({ transport }) => process.kill(transport.pid, "SIGKILL")],
]) {
  test(`a client that ${how} leaves no process, and the run opens`, async (t) => {
    const session = await startExploring(t);
    const { pid } = session.transport;
    leave(session);
    await timed(t, "the last process's end", async () => !isRunning(pid) && (await session.isOver()));
    assert.equal(storedRun(session).stopped, "interrupted");
  });
}
