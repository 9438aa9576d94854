// Passes OpenCode's events to `owed hook opencode`, and takes what that says to the agent.

/** @import { Hooks, Plugin, PluginInput } from "@opencode-ai/plugin" */
/** @import { Event, EventSessionError } from "@opencode-ai/sdk/v2" */

import { spawn } from "node:child_process";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** @type {string[]} */
const COMMAND = [];
const WAKE_STATUS = 2;
// The tools that a rule can be about.
const GUARDED_TOOLS = ["bash", "shell", "edit", "multiedit", "write", "patch", "apply_patch"];
const DATA_FOLDER = join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "opencode");
const DATABASE = resolve(DATA_FOLDER, process.env.OPENCODE_DB || "opencode.db");
// `opencode run` exits once the agent is idle, so whatever owed handed over then would be lost.
const IS_HEADLESS = process.argv.slice(2).includes("run");

/** @typedef {Parameters<NonNullable<Hooks["chat.message"]>>[1]} Prompt */
/** @typedef {{ hook_event_name: string, [field: string]: unknown }} Payload */
/** @typedef {{ additionalContext?: string, permissionDecisionReason?: string }} Details */
/** @typedef {{ reason?: string, systemMessage?: string, hookSpecificOutput?: Details }} Reply */

/** @type {Payload} */
const INTERRUPT = { hook_event_name: "Interrupt" };

/**
 * Runs the hook to its end. One that cannot be started has said nothing.
 * @param {Payload} payload
 * @param {string[]} options
 * @returns {Promise<{ status: number | null, stdout: string, stderr: string }>}
 */
function runHook(payload, options) {
  return new Promise((done) => {
    const env = { ...process.env, OPENCODE_PID: String(process.pid) };
    const child = spawn(COMMAND[0], [...COMMAND.slice(1), ...options], { env });
    const said = { stdout: "", stderr: "" };
    for (const stream of /** @type {const} */ (["stdout", "stderr"])) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        said[stream] += text;
      });
    }
    child.on("error", () => done({ status: null, stdout: "", stderr: "" }));
    child.on("close", (status) => done({ status, ...said }));
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  });
}

/**
 * @param {EventSessionError["properties"]["error"]} error
 * @returns {Payload}
 */
function endingFor(error) {
  if (error?.name === "MessageAbortedError") return INTERRUPT;
  const code = String((error?.name === "APIError" && error.data.statusCode) || error?.name);
  return { hook_event_name: "StopFailure", error: code, error_details: error?.data.message };
}

class Session {
  /** Its steps run one at a time, so that owed hears of them in order. @type {Promise<unknown>} */
  #steps = Promise.resolve();
  /** The session that the person sees, which differs for a subagent. @type {string | undefined} */
  #root;
  /** The `source` of the start that is due. It waits for a prompt, which can carry the brief. */
  #start = "startup";
  /** The last prompt. A message that names no agent runs as the default one. @type {Prompt["message"] | undefined} */
  #prompt;
  /** What owed handed over and the agent does not have yet. @type {string[]} */
  #unsent = [];
  /** How the work ends if the agent goes idle now, unless that is a plain stop. @type {Payload | undefined} */
  #ending;
  #isBusy = false;
  #wasSentBack = false;
  #reply = "";

  /**
   * @param {string} id
   * @param {PluginInput} host
   */
  constructor(id, host) {
    this.id = id;
    this.client = host.client;
    this.folder = host.directory;
  }

  /**
   * A step that fails must cost neither OpenCode nor the later steps anything.
   * @param {() => Promise<unknown>} step
   */
  async queue(step) {
    this.#steps = this.#steps.then(step).catch(() => {});
    await this.#steps;
  }

  /** @param {Prompt} prompt */
  async hearPrompt({ message, parts }) {
    if (await this.#isSubagent()) return;
    const texts = parts.filter((part) => part.type === "text");
    const prompt = texts.flatMap((part) => (part.synthetic ? [] : [part.text])).join("\n\n");
    [this.#prompt, this.#wasSentBack, this.#reply] = [message, texts.length > 0 && !prompt, ""];
    if (this.#start) await this.#tell({ hook_event_name: "SessionStart", source: this.#start });
    this.#start = "";
    await this.#tell({ hook_event_name: "UserPromptSubmit", prompt, source: prompt ? "user" : "system" });
    const text = this.#unsent.splice(0).join("\n\n");
    // Parts are ordered by their ids, and this one goes last.
    const ids = { id: `prt_z${message.id}`, messageID: message.id, sessionID: this.id };
    if (text) parts.push({ ...ids, type: "text", text, synthetic: true });
  }

  /** @param {Event} event */
  async hear(event) {
    switch (event.type) {
      case "session.status":
        return this.#hearStatus(event.properties.status.type);
      case "session.error":
        this.#ending = endingFor(event.properties.error);
        return;
      case "session.compacted":
        this.#start = "compact";
        return;
      case "session.deleted":
        return this.end();
      case "message.part.updated": {
        const { part } = event.properties;
        if (part.type === "text" && part.time?.end) this.#reply = part.text;
        return;
      }
      case "permission.asked": {
        const { permission, metadata, patterns } = event.properties;
        return this.#block(permission, { command: metadata.command, path: patterns[0] });
      }
      case "question.asked":
        return this.#block("question", { questions: event.properties.questions });
      case "permission.replied":
        return this.#unblock(event.properties.reply === "reject");
      case "question.replied":
      case "question.rejected":
        return this.#unblock(event.type === "question.rejected");
    }
  }

  /**
   * Why owed refuses the call, if it does. A hook that fails has refused nothing.
   * @param {string} tool_name
   * @param {object} tool_input
   */
  async objectionTo(tool_name, tool_input) {
    const reply = await this.#tell({ hook_event_name: "PreToolUse", tool_name, tool_input }).catch(() => undefined);
    return reply?.hookSpecificOutput?.permissionDecisionReason;
  }

  /** owed then ends the waiting hook too. */
  async end() {
    if (this.#prompt) await this.#tell({ hook_event_name: "SessionEnd" });
  }

  /** @param {"busy" | "retry" | "idle"} status */
  async #hearStatus(status) {
    if (status !== "idle") {
      // An error that work follows has ended nothing, and only the person ends the wait for a retry.
      [this.#isBusy, this.#ending] = [true, status === "retry" ? INTERRUPT : undefined];
      return;
    }
    if (!this.#isBusy || !this.#prompt || IS_HEADLESS) return;
    this.#isBusy = false;
    const stop = { hook_event_name: "Stop", last_assistant_message: this.#reply, stop_hook_active: this.#wasSentBack };
    const ending = this.#ending ?? stop;
    const { reason } = await this.#tell(ending);
    if (reason && (await this.#wake(reason))) return;
    // The waiting hook before this one sees that it has been replaced, and ends.
    void runHook(await this.#complete(ending), ["--wait"])
      .then(({ status, stderr }) => status === WAKE_STATUS && this.#wake(stderr))
      .catch(() => {});
  }

  /**
   * @param {string} tool_name
   * @param {object} tool_input
   */
  async #block(tool_name, tool_input) {
    const agent_id = (await this.#isSubagent()) ? this.id : undefined;
    await this.#tell({ hook_event_name: "PermissionRequest", agent_id, tool_name, tool_input });
  }

  /** @param {boolean} isRefused */
  async #unblock(isRefused) {
    if (isRefused) this.#ending = INTERRUPT;
    await this.#tell({ hook_event_name: "PermissionReplied" });
  }

  /**
   * Says whether OpenCode took the message. If not, it goes with the next prompt.
   * @param {string} text
   */
  async #wake(text) {
    const part = { type: /** @type {const} */ ("text"), text, synthetic: true };
    const body = { agent: this.#prompt?.agent, model: this.#prompt?.model, parts: [part] };
    const sent = await this.client.session.promptAsync({ path: { id: this.id }, body }).catch(() => undefined);
    if (!sent?.response.ok) this.#unsent.push(text);
    return sent?.response.ok;
  }

  /** @param {Payload} payload */
  async #tell(payload) {
    const { stdout } = await runHook(await this.#complete(payload), []);
    /** @type {Reply} */
    const reply = JSON.parse(stdout || "{}");
    const [context, message] = [reply.hookSpecificOutput?.additionalContext, reply.systemMessage];
    if (context) this.#unsent.push(context);
    if (message) void this.client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {});
    return reply;
  }

  /** @param {Payload} payload */
  async #complete(payload) {
    return { ...payload, session_id: await this.#findRoot(), cwd: this.folder, transcript_path: DATABASE };
  }

  async #isSubagent() {
    return (await this.#findRoot()) !== this.id;
  }

  async #findRoot() {
    for (let id = this.id; !this.#root; ) {
      const parent = (await this.client.session.get({ path: { id } })).data?.parentID;
      if (parent) id = parent;
      else this.#root = id;
    }
    return this.#root;
  }
}

/** @type {Plugin} */
export const Owed = async (host) => {
  /** @type {Map<string, Session>} */
  const sessions = new Map();
  /** @param {string} id */
  const sessionWith = (id) => {
    const session = sessions.get(id) ?? new Session(id, host);
    sessions.set(id, session);
    return session;
  };
  return {
    "chat.message": async ({ sessionID }, prompt) => {
      const session = sessionWith(sessionID);
      await session.queue(() => session.hearPrompt(prompt));
    },
    "tool.execute.before": async ({ sessionID, tool }, { args }) => {
      const objection = GUARDED_TOOLS.includes(tool) && (await sessionWith(sessionID).objectionTo(tool, args));
      if (objection) throw new Error(objection);
    },
    event: async (input) => {
      // The plugin's own types describe the events of older releases.
      const event = /** @type {Event} */ (/** @type {unknown} */ (input.event));
      const id = "sessionID" in event.properties ? event.properties.sessionID : undefined;
      if (typeof id !== "string") return;
      const session = sessionWith(id);
      void session.queue(() => session.hear(event));
    },
    dispose: async () => {
      await Promise.all([...sessions.values()].map((session) => session.queue(() => session.end())));
    },
  };
};
