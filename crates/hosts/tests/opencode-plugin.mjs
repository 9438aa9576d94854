// The installed plugin and the real `owed`, with a stand-in for OpenCode. `.ci/plugin` runs this.

/** @import { TestContext } from "node:test" */

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const OWED = process.env.OWED ?? assert.fail("OWED names the binary");
const SCRATCH = tmpdir();
const MODEL = { providerID: "mock", modelID: "m" };
const QUESTION = "🈸 Shall I delete the old writer?";

/** @param {...string} words */
async function owed(...words) {
  return JSON.parse((await promisify(execFile)(OWED, [...words, "--json"])).stdout);
}

/** @param {() => unknown} holds */
async function until(holds) {
  for (let tries = 0; !(await holds()); tries++) {
    assert.ok(tries < 200, `never came true: ${holds}`);
    await sleep(100);
  }
}

/** @param {string} state */
function untilAgentIs(state) {
  return until(async () => (await owed("agents")).agents[0]?.state === state);
}

/**
 * Sets owed up in a scratch home, and loads the plugin from there.
 * @param {TestContext} context
 */
async function start(context) {
  const home = mkdtempSync(join(SCRATCH, "owed-plugin-"));
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, { HOME: home, OWED_STORE: join(home, "owed.db") });
  await owed("setup", "opencode", "--yes");
  writeFileSync(join(home, "package.json"), '{"type": "module"}');
  /** @type {{ agent: string, model: object, parts: { text: string, synthetic: boolean }[] }[]} */
  const sent = [];
  const response = { ok: true };
  const session = {
    get: async (/** @type {{ path: { id: string } }} */ { path }) => ({
      data: { parentID: path.id === "ses_child" ? "ses_1" : undefined },
    }),
    promptAsync: async (/** @type {{ body: (typeof sent)[number] }} */ { body }) => {
      sent.push(body);
      return { response };
    },
  };
  const { Owed } = await import(join(home, ".config/opencode/plugins/owed.js"));
  const hooks = await Owed({ client: { session, tui: { showToast: async () => {} } }, directory: home });
  context.after(async () => {
    await hooks.dispose();
    rmSync(home, { recursive: true });
  });
  /** @type {(type: string, properties: object) => Promise<void>} */
  const emit = (type, properties) =>
    hooks.event({ event: { type, properties: { sessionID: "ses_1", ...properties } } });
  const mail = join(home, "owed.db.mail");
  return {
    sent,
    response,
    emit,
    dispose: hooks.dispose,
    hasWaiter: () => existsSync(mail) && readdirSync(mail).some((name) => name.endsWith(".waiter")),
    /** @param {string} command */
    run: (command) => hooks["tool.execute.before"]({ sessionID: "ses_1", tool: "bash" }, { args: { command } }),
    /** Returns what the plugin added to the prompt. @param {string} text */
    async prompt(text) {
      const parts = [{ type: "text", text }];
      await hooks["chat.message"]({ sessionID: "ses_1" }, { message: { id: "m", agent: "plan", model: MODEL }, parts });
      await emit("session.status", { status: { type: "busy" } });
      return parts[1]?.text;
    },
    /** @param {string} text */
    async reply(text) {
      await emit("message.part.updated", { part: { type: "text", text, time: { end: 1 } } });
      await emit("session.status", { status: { type: "idle" } });
    },
  };
}

/** @param {Awaited<ReturnType<typeof start>>} client */
async function askAndAnswer(client) {
  await client.prompt("Tidy up the writers.");
  await client.reply(QUESTION);
  await until(client.hasWaiter);
  // Only the person answers, so the command needs a terminal.
  const { id } = (await owed("list")).items[0];
  await promisify(execFile)("script", ["-qec", `'${OWED}' answer ${id} yes`, "/dev/null"]);
  await until(() => client.sent.length > 0);
}

test("an answer wakes the agent once, as the agent and model of the last prompt", async (context) => {
  const client = await start(context);
  await askAndAnswer(client);
  const [{ agent, model, parts }] = client.sent;
  assert.deepEqual([agent, model, parts[0].synthetic], ["plan", MODEL, true]);
  assert.match(parts[0].text, /^\[owed\].*old writer.*Their answer: yes/s);
  assert.doesNotMatch((await client.prompt("Go on.")) ?? "", /Their answer/);
});

test("an answer that OpenCode refuses goes with the next prompt", async (context) => {
  const client = await start(context);
  client.response.ok = false;
  await askAndAnswer(client);
  assert.match(await client.prompt("Go on."), /Their answer: yes/);
});

test("a nudge sends the agent back, and a brief follows a compaction", async (context) => {
  const client = await start(context);
  await client.prompt("Fix the rounding.");
  await client.reply("I'll add a regression test for the rounding next.");
  await until(() => client.sent.length > 0);
  assert.match(client.sent[0].parts[0].text, /automatic reminder/);
  await client.emit("session.compacted", {});
  assert.match(await client.prompt("Where were we?"), /record so far.*regression test/s);
});

test("a subagent's prompt, a failure and the exit show as the conversation's state", async (context) => {
  const client = await start(context);
  await client.prompt("Tidy up the writers.");
  await client.emit("permission.asked", {
    sessionID: "ses_child",
    permission: "bash",
    metadata: {},
    patterns: ["make"],
  });
  await untilAgentIs("blocked");
  await client.emit("permission.replied", { sessionID: "ses_child", reply: "once" });
  await untilAgentIs("working");
  await client.emit("session.error", { error: { name: "APIError", data: { message: "Spent", statusCode: 429 } } });
  await client.emit("session.status", { status: { type: "idle" } });
  await untilAgentIs("failed");
  await until(client.hasWaiter);
  await client.dispose();
  await untilAgentIs("ended");
  assert.ok(!client.hasWaiter());
});

test("a call that a rule forbids fails with the rule's words, and any other runs", async (context) => {
  const client = await start(context);
  await client.prompt("Never push to main.");
  await assert.rejects(client.run("git push origin main"), /Never push to main/);
  await client.run("git push origin fix");
});
