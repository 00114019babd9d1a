// What the server and its clients look like after each event.
import { nameOf, numberOf } from "./events.js";

/**
 * @typedef {import("./events.js").TraceEvent} TraceEvent
 * @typedef {{name: string, owner: string, id: string, phase: string, deadline: number}} Job a task or a timer
 * @typedef {{label: string, events: string, fate: "waiting" | "handled" | "dropped" | "stale"}} Ready
 * @typedef {ReturnType<typeof newThread>} Thread
 * @typedef {ReturnType<typeof newClient>} Client
 * @typedef {ReturnType<typeof newState>} State
 */

const newThread = () => ({
  asleep: "", // the call that it sleeps in
  phase: "", // of its turn
  ended: false,
  turn: 0,
  /** @type {Map<string, string>} */ watches: new Map(),
  /** @type {Ready[]} */ ready: [],
  reads: 0, // in the running callback, since the last EAGAIN
  /** @type {Job[]} */ jobs: [],
});

export const newClient = () => ({
  doing: "not connected",
  sent: 0, // by the client
  received: 0, // by the server
  replied: 0, // by the server
  got: 0, // by the client
  consumed: 0, // by the protocol
  given: 0, // to the connection, to send
  fd: -1,
  thread: "",
  state: "",
  paused: false,
});

export const newState = () => ({
  clock: 0,
  mark: 0, // the high-water mark; 0 for a server without a protocol, which is taken to echo
  /** @type {Map<string, Thread>} */ threads: new Map(),
  /** @type {Map<string, Client>} */ clients: new Map(),
});

/** @param {State} state @param {string} name */
export function threadOf(state, name) {
  const thread = state.threads.get(name) ?? newThread();
  state.threads.set(name, thread);
  return thread;
}

/** @param {State} state @param {string} label */
export function clientOf(state, label) {
  const client = state.clients.get(nameOf(label)) ?? newClient();
  state.clients.set(nameOf(label), client);
  return client;
}

/** The descriptors that a "ready" event lists. @param {string[]} args */
export function readyIn(args) {
  /** @type {Ready[]} */
  const ready = [];
  for (let i = 1; i + 1 < args.length; i += 2) ready.push({ label: args[i], events: args[i + 1], fate: "waiting" });
  return ready;
}

/** Whether an event was for an earlier descriptor of this number. @param {Ready} entry @param {string} label */
export const isStale = (entry, label) => entry.fate === "dropped" && entry.label !== label && numberOf(entry.label) === numberOf(label);

/** @param {Thread} thread @param {string} name @param {Ready["fate"]} fate */
function settle(thread, name, fate) {
  for (const entry of thread.ready) if (nameOf(entry.label) === name && entry.fate === "waiting") entry.fate = fate;
}

/** @type {Record<string, string>} */
const DOINGS = { connects: "connected", resumes: "connected", stalls: "not reading", finishes: "done sending", closes: "closed", resets: "reset" };

/** @param {State} state @param {TraceEvent} event */
function applyOutside(state, { kind, args }) {
  if (kind === "clock") state.clock = Number(args[0]);
  if (kind in DOINGS) clientOf(state, args[0]).doing = DOINGS[kind];
  if (kind === "connects") clientOf(state, args[0]).state = "not accepted yet";
  if (kind === "sends") clientOf(state, args[0]).sent += Number(args[1]);
  if (kind === "gets") clientOf(state, args[0]).got += Number(args[1]);
  if (kind === "gets" && args[1] === "0") clientOf(state, args[0]).doing = "got the end";
  if (kind === "failed") clientOf(state, args[0]).doing = args[1];
  if (kind === "end" && /^The server has (exited|died)/.test(args[0])) {
    for (const thread of state.threads.values()) Object.assign(thread, { ended: true, phase: "" });
    for (const client of state.clients.values()) client.state = "closed";
  }
}

/** @param {State} state @param {Thread} thread @param {TraceEvent} event */
function applyToLoop(state, thread, { kind, args }) {
  switch (kind) {
    case "wait":
      thread.asleep = args[2] === "asleep" ? args[0] : "";
      thread.phase = "wait";
      thread.ready = [];
      thread.turn++;
      break;
    case "ready":
      thread.ready = readyIn(args);
      thread.phase = thread.ready.length > 0 ? "events" : "wait";
      break;
    case "watch":
      if (args[1] === "-") thread.watches.delete(args[0]);
      else thread.watches.set(args[0], args[1]);
      break;
    case "post":
      threadOf(state, args[3]).jobs.push({ name: args[0], owner: args[1], id: args[2], phase: args[4], deadline: Number(args[5]) });
      break;
    case "drop":
      threadOf(state, args[1]).jobs = threadOf(state, args[1]).jobs.filter((job) => job.id !== args[0]);
      break;
    case "call":
      thread.phase = args[0];
      thread.reads = 0;
      if (args[0] === "events") settle(thread, nameOf(args[1]), "handled");
      for (const entry of thread.ready) if (args[0] === "events" && isStale(entry, args[1])) entry.fate = "stale";
      thread.jobs = thread.jobs.filter((job) => job.id !== args[2]);
      break;
    case "recv":
    case "fail":
      thread.reads = kind === "recv" ? thread.reads + 1 : 0;
      break;
  }
}

/** @param {State} state @param {Thread} thread @param {TraceEvent} event */
function applyToConnection(state, thread, { kind, args, thread: name }) {
  if (kind === "close") {
    settle(thread, nameOf(args[0]), "dropped");
    thread.watches.delete(args[0]);
    if (state.clients.has(nameOf(args[0]))) clientOf(state, args[0]).state = "closed";
  }
  if (kind === "mark") state.mark = Number(args[0]);
  if (kind !== "accept" && !state.clients.has(nameOf(args[0] ?? ""))) return;
  const client = clientOf(state, args[0]);
  if (kind !== "ask") client.thread = name;
  if (kind === "accept") {
    Object.assign(client, { fd: numberOf(args[0]), state: "open" });
    if (client.doing === "not connected") client.doing = "connected";
    settle(thread, "listener", "handled");
  } else if (kind === "queues") {
    client.sent = client.received + Number(args[1]);
    client.got = Math.max(client.got, client.replied - Number(args[2]));
  } else if (kind === "shutdown") {
    client.state = "disconnecting";
  } else if (kind === "consume") {
    client.consumed = client.received - Number(args[1]);
  } else if (kind === "ask") {
    client.given += args[1] === "refused" ? -args[2] : Number(args[2]);
    if (args[1] === "pause" || args[1] === "resume") client.paused = args[1] === "pause";
    if (args[1] === "shutdown" && client.state === "open") client.state = "disconnecting";
  } else if (kind === "recv" || kind === "send") {
    client[kind === "recv" ? "received" : "replied"] += Number(args[1]);
    client.sent = Math.max(client.sent, client.received);
    if (state.mark === 0) client.given = client.consumed = client.received;
    if (kind === "recv" && args[1] === "0" && client.doing === "connected") client.doing = "done sending";
    settle(thread, nameOf(args[0]), "handled");
  }
}

/** @param {State} state @param {TraceEvent} event */
export function apply(state, event) {
  if (event.thread === "-") return applyOutside(state, event);
  const thread = threadOf(state, event.thread);
  if (event.kind === "enter" || event.kind === "exit") return;
  thread.asleep = event.kind === "sleep" ? event.args[0] : "";
  if (thread.asleep && state.clients.has(nameOf(event.args[1] ?? ""))) thread.asleep += `, for ${nameOf(event.args[1])}`;
  if (event.kind === "finish") thread.ended = true;
  applyToLoop(state, thread, event);
  applyToConnection(state, thread, event);
}
