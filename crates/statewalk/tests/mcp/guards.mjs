// What no call can do, and what a bad one is told.

import assert from "node:assert/strict";
import { readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";

import { freePort, openSession } from "./session.mjs";

const PAGE = "<button onclick='null.save()'>Save</button>";
/** No such host exists. */
const ELSEWHERE = "http://elsewhere.invalid/";

test("a bad argument gets a clear error, and the server lives on", async (t) => {
  const { client, call, refuses, write } = await openSession(t, { "index.html": PAGE });
  await refuses("explore", { seconds: "soon" }, /explore: seconds: invalid type/);
  await refuses("explore", { seconds: 0 }, /seconds: give a number of seconds from 1/);
  await refuses("explore", { focus: "/cart" }, /focus: .*expected a sequence/);
  await refuses("explore", {}, /give a target/);
  await refuses("get_finding", {}, /missing field `id`/);
  await refuses("list_findings", { max_tokens: -1 }, /max_tokens: give a whole number/);
  await refuses("list_findings", { run: "7" }, /has no run "7"/);
  await assert.rejects(client.callTool({ name: "explor" }), /did you mean `explore`/);
  write("statewalk.toml", "stpes = 3");
  await refuses("explore", { target: "index.html" }, /statewalk\.toml:1:1: unknown key `stpes`/);

  write("statewalk.toml", "steps = 3");
  assert.match((await call("explore", { target: "index.html", seconds: 300, since: null })).text, /1 finding/);
  await refuses("get_finding", { id: "zz" }, /"zz" names no finding of statewalk-out.1, which has \w{8}/);
  await refuses("check_property", { formula: 'AG enabled("Sav")' }, /did you mean "Save"/);
  assert.match((await call("check_property", { formula: `${"(".repeat(990)}home${")".repeat(990)}` })).text, /^holds/);
});

test("no call runs a command, reaches another host, or writes outside the output folder", async (t) => {
  const files = { "index.html": PAGE, "../outside.html": PAGE, "statewalk.toml": "steps = 3" };
  const { call, refuses, write, read, folder } = await openSession(t, files);
  symlinkSync(join(folder, ".."), join(folder, "up"));
  for (const key of ["start", "reset", "allow_origin", "yes", "out", "browser", "program"]) {
    await refuses("explore", { target: "index.html", [key]: "touch ran" }, /unknown field/);
  }
  for (const target of [ELSEWHERE, "http://127.0.0.1@elsewhere.invalid/", "../outside.html", "up/outside.html", "android:org.example.notes"]) {
    await refuses("explore", { target }, /neither an address on this machine nor a page in the working folder/);
  }
  const [, id] = (await call("explore", { target: "index.html", seconds: 300 })).text.match(/^(\w{8}) \[/m);
  await refuses("make_suite", { name: "../kept" }, /is no path/);
  await refuses("list_findings", { run: ".." }, /has no run/);
  await refuses("run_suite", { suite: "../outside.html" }, /is no file in the working folder/);

  // An agent can edit files, so a run or a suite decides no more than a call does.
  const run = JSON.parse(read("statewalk-out/1/run.json"));
  const app = { start: "touch ran", reset: "touch ran", "allow-origin": [ELSEWHERE], "password-env": "NOT_SET" };
  const suite = (target) => JSON.stringify({ format: 1, target, app, tests: [{ name: "Opens", steps: [] }] });
  write("statewalk-out/1/run.json", JSON.stringify({ ...run, app }));
  assert.match((await call("replay", { id })).text, /^reproduced/);
  write("own.json", suite(run.target));
  assert.match((await call("run_suite", { suite: "own.json" })).text, /^1 passed/);
  write("own.json", suite({ url: `http://127.0.0.1:${await freePort()}/` }));
  assert.ok((await call("run_suite", { suite: "own.json" })).isError);
  for (const target of [{ program: { command: ["touch", "ran"] } }, { url: ELSEWHERE }, { attached: "editor" }]) {
    write("own.json", suite(target));
    write("statewalk-out/1/run.json", JSON.stringify({ ...run, target }));
    await refuses("run_suite", { suite: "own.json" }, /only the user can name another target/);
    await refuses("replay", { id }, /only the user can name another target/);
  }
  assert.deepEqual(readdirSync(folder).sort(), ["index.html", "own.json", "statewalk-out", "statewalk.toml", "up"]);
});

test("the account of a server on another machine goes to no server that a call names", async (t) => {
  const asked = [];
  const server = createServer((request, response) => response.end(String(asked.push(request.url))));
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  t.after(() => server.close());
  const settings = `target = "${ELSEWHERE}"\n[headers]\nAuthorization = "sesame"`;
  const { refuses } = await openSession(t, { "statewalk.toml": settings });
  await refuses("explore", { target: `http://127.0.0.1:${server.address().port}/` }, /is the only target here/);
  await refuses("explore", { target: "https://elsewhere.invalid:80/" }, /is the only target here/);
  await refuses("explore", {}, /is not on this machine/);
  assert.deepEqual(asked, []);
});
