// One plain sentence for each event that is worth stopping at.
import { nameOf, numberOf } from "./events.js";
import { isStale, readyIn, threadOf } from "./state.js";

/** Stands on both sides of code in a sentence. No event has it: a client's bytes are escaped. */
export const CODE = "\u0001";

/** @param {string} text */
const code = (text) => CODE + text + CODE;

/** Never rounded, so that sizes add up. @param {number} count */
export function size(count) {
  if (count === 0 || count % 1024 !== 0) return count === 1 ? "1 byte" : `${count.toLocaleString("en")} bytes`;
  return count % 2 ** 20 === 0 ? `${count / 2 ** 20} MiB` : `${count / 1024} KiB`;
}

/** @param {number} ms */
export const duration = (ms) => (ms > 0 && ms < 1000 ? `${ms} ms` : `${Number((ms / 1000).toFixed(2))} s`);

/** @param {string} count @param {string} quoted */
const message = (count, quoted) => (Number(count) <= 40 ? code(quoted) : size(Number(count)));

/** @type {Record<string, string>} */
const THINGS = { listener: "the listener", eventfd: "its eventfd", pipe: "the pipe" };

/** @param {string} label */
const thing = (label) => THINGS[nameOf(label)] ?? (nameOf(label) === "other" ? `descriptor ${numberOf(label)}` : nameOf(label));

/** @param {string} name @param {string} owner */
const job = (name, owner) => code(name) + (owner === "-" ? "" : ` for ${nameOf(owner)}`);

const AND = new Intl.ListFormat("en-GB");

/** @param {string[]} items */
const list = (items) => (items.length > 4 ? `${items.slice(0, 3).join(", ")} and more` : AND.format(items));

/** @type {Record<string, string>} */
const READINESS = { read: "is readable", write: "has room to write", hangup: "has hung up", error: "has an error", end: "has ended" };

/** @type {Record<string, string>} */
const WISHES = { read: "input", write: "room to write", end: "the end of input", error: "errors only", errors: "errors only" };

/** @type {Record<string, string>} */
const SLEEPS = {
  accept: "until a client connects",
  sem_wait: "until another thread posts the semaphore",
  pthread_cond_wait: "until another thread signals the condition variable",
  pthread_cond_clockwait: "until its time is up, or another thread signals",
  pthread_mutex_lock: "until the mutex is free",
  pthread_join: "until the other thread has ended",
};

/** @type {Record<string, string>} */
const OCCASIONS = {
  on_connection: "There is a new connection",
  on_message: "Bytes have come",
  on_end_of_input: "The client will send no more",
  on_write_complete: "The kernel has taken all the output",
  on_high_water_mark: "The output has reached the mark",
  on_idle: "The connection is idle",
  on_close: "The connection is over",
  on_stop: "The server is stopping",
};

/**
 * A function of an event's arguments, its thread's name, the state before it, and the event.
 * @typedef {(args: string[], who: string, state: import("./state.js").State, event: import("./events.js").TraceEvent) => string} Teller
 * @type {Record<string, Teller>}
 */
const TELLERS = {
  connects: ([name]) => `${name} connects. The kernel answers, and keeps ${name} in the listener's queue.`,
  sends: ([name, count, text]) => `${name} sends ${message(count, text)}. The kernel holds the bytes until the server reads them.`,
  gets: ([name, count, text]) => (count === "0" ? `${name} reads the end of the stream.` : `${name} reads ${message(count, text)}.`),
  stalls: ([name]) => `${name} stops reading its replies.`,
  resumes: ([name]) => `${name} begins to read again.`,
  finishes: ([name]) => `${name} shuts its sending side, and goes on reading.`,
  closes: ([name]) => `${name} closes its socket.`,
  resets: ([name]) => `${name} resets its connection.`,
  failed: ([name, error]) => `${name} gets the error ${code(error)}${error === "ECONNRESET" ? ": the server's side has reset the connection" : ""}.`,
  hold: () => "The scene holds the server still, as if it were busy, so that the next things reach it together.",
  release: () => "The scene lets the server go on.",
  signal: ([name]) => `The server is sent ${code(name)}.`,
  clock: ([now], _, state) => `Time passes: ${duration(Number(now) - state.clock)}. The clock is at ${duration(Number(now))}.`,
  limit: ([what, count]) =>
    what === "buffers"
      ? "This scene makes the kernel's queues towards the clients small, so that they fill soon."
      : `In this scene a read returns at most ${size(Number(count))}, so that a short message stands for a long one.`,

  start: ([name], who) => `${who} starts the thread ${name}, and cannot know how far it has got.`,
  begin: (_, who) => `${who} begins to run.`,
  finish: (_, who) => `${who} ends.`,
  sleep: ([call, what = "-"], who) => {
    const until = { recv: `until ${thing(what)} sends. It can serve nobody else meanwhile`, send: `until ${thing(what)} makes room` }[call];
    return `${who} sleeps in ${code(call)} ${until ?? SLEEPS[call] ?? ""}`.trimEnd() + ".";
  },
  wake: ([call], who) => `${who} wakes from ${code(call)}.`,
  notify: ([call], who) =>
    `${who} calls ${code(call)}, ${call === "sem_post" ? "and the semaphore remembers it" : "which wakes only those who sleep on that condition variable now"}.`,
  step: ([text], who) => `${who}: ${text}`,

  loop: (_, who) => `${who} has made its event loop.`,
  quit: ([target], who) => `${who} tells ${target === who ? "its own" : `${target}'s`} loop to quit at the end of the turn.`,
  listen: ([label], who) => `${who} listens, on descriptor ${numberOf(label)}.`,
  wait: ([call, timeout, how], who, state) => {
    if (how === "asleep") {
      const limit = Number(timeout) < 0 ? "with no time limit" : `for at most ${duration(Number(timeout))}`;
      const dropped = threadOf(state, who).ready.find((entry) => entry.fate === "dropped");
      return `${dropped ? `The event for ${thing(dropped.label)} has reached no handler. ` : ""}Nothing is ready, so ${who} sleeps in ${code(call)}, ${limit}.`;
    }
    if (timeout === "0" && threadOf(state, who).jobs.some((entry) => entry.phase !== "timers")) return `${who} has work waiting, so it calls ${code(call)} with a timeout of 0.`;
    return `${who} calls ${code(call)} again, and does not sleep: ${timeout === "0" ? "the timeout is 0" : "something is ready already"}.`;
  },
  ready: (args, who, state) => {
    const news = readyIn(args).map(({ label, events }) =>
      nameOf(label) === "listener" ? "the listener has a client" : `${thing(label)} ${list(events.split(",").map((name) => READINESS[name] ?? name))}`);
    if (args[0] === "-1") return `A signal has interrupted ${who}'s wait.`;
    const slept = threadOf(state, who).asleep !== "";
    if (news.length === 0) return slept ? `${who} wakes with nothing ready: its time is up.` : `${who}'s wait returns with nothing ready.`;
    return `${slept ? `${who} wakes` : `${who}'s wait returns`}: ${list(news)}.`;
  },
  watch: ([label, events], who) => {
    if (events === "-") return `${who} stops watching ${thing(label)}.`;
    const names = events.split(",");
    const manner = names.includes("edge") ? ", edge-triggered" : names.includes("exclusive") ? `, with ${code("EPOLLEXCLUSIVE")}` : "";
    const wishes = names.flatMap((name) => WISHES[name] ?? []);
    return `${who} now watches ${thing(label)} for ${list(wishes)}${events === "write" ? ", and not for input" : ""}${manner}.`;
  },
  call: ([phase, label, detail], who, state, { name }) => {
    const stale = threadOf(state, who).ready.find((entry) => isStale(entry, label));
    if (phase === "events")
      return `${who}'s loop calls the ${detail} handler of ${thing(label)}, ${code(name)}.${stale ? ` But that event was for ${thing(stale.label)}.` : ""}`;
    if (phase === "timers") return `A timer is due, so ${who}'s loop calls ${job(name, label)}.`;
    if (phase === "tasks") return `${who}'s loop runs a task from its queue: ${job(name, label)}.`;
    return `The turn's handlers and tasks are done, so ${who}'s loop runs the deferred ${job(name, label)}.`;
  },
  drop: ([id, target, why], who, state) => {
    const dropped = threadOf(state, target).jobs.find((entry) => entry.id === id);
    if (why === "moved" || !dropped) return "";
    return `${why === "refused" ? `${target}'s loop refuses the task` : `${who} cancels a timer`}: ${job(dropped.name, dropped.owner)}.`;
  },
  post: ([name, owner, , target, phase, due], who, state) => {
    const { reads } = threadOf(state, who);
    if (phase === "timers") return `${who} sets a timer: ${job(name, owner)}, due at ${duration(Number(due))}.`;
    if (phase === "deferred") return `${who} defers ${job(name, owner)} until the handlers and the queued tasks are done.`;
    if (target === who && owner !== "-" && reads > 1)
      return `After ${reads} reads the budget is spent, and more may wait. So ${who} queues ${job(name, owner)}, behind the others.`;
    return target === who ? `${who} queues a task for itself: ${job(name, owner)}.` : `${who} posts a task to ${target}'s queue: ${job(name, owner)}.`;
  },
  ring: ([label, target], who) =>
    nameOf(label) === "pipe" ? `${who} writes to a pipe, so that the loop's wait finds it readable.` : `${who} rings the doorbell: it writes to ${target}'s eventfd.`,
  answer: ([label], who) => `${who} reads ${thing(label)}${nameOf(label) === "eventfd" ? ", which sets it back to 0" : ""}.`,

  accept: ([label], who, state) => {
    const last = [...state.clients].findLast(([, client]) => client.fd === numberOf(label));
    return `${who} accepts ${nameOf(label)} as descriptor ${numberOf(label)}${last ? `, the number that ${last[0]} had` : ""}.`;
  },
  recv: ([label, count, text], who) =>
    count === "0" ? `${who} reads 0 bytes from ${nameOf(label)}: the end of its input.` : `${who} reads ${message(count, text)} from ${nameOf(label)}.`,
  send: ([label, count, text, offered], who) =>
    count === offered
      ? `${who} sends ${message(count, text)} to ${nameOf(label)}, and the kernel takes it all.`
      : `${who} offers ${size(Number(offered))} for ${nameOf(label)}, and the kernel takes only ${size(Number(count))}. The server keeps the other ${size(Number(offered) - Number(count))}.`,
  fail: ([call, label, error], who) => {
    const meaning = { recv: `${thing(label)} has no more bytes for now`, send: `the kernel's queue to ${thing(label)} is full` }[call];
    return `${who}'s ${code(call)} gives ${code(error)}${error === "EAGAIN" ? `: ${meaning ?? "nobody is waiting"}` : ""}.`;
  },
  shutdown: ([label], who) => `${who} shuts its sending side to ${nameOf(label)}.`,
  close: ([label, how], who, state) => {
    const pending = threadOf(state, who).ready.some((entry) => entry.label === label && entry.fate === "waiting");
    return `${who} closes ${thing(label)}${how === "reset" ? " with a reset" : ""}, and the number ${numberOf(label)} is free.${pending ? " This turn's ready list still has an event for it." : ""}`;
  },
  protocol: ([label, callback], _, __, { name }) =>
    `${OCCASIONS[callback]}, so the library calls the protocol's ${job(callback, label)}${name === callback ? "" : `, which is ${code(name)}`}.`,
  consume: ([label, left]) =>
    `The protocol has consumed ${left === "0" ? `all of ${nameOf(label)}'s input` : `what it can, and ${nameOf(label)}'s input buffer keeps ${size(Number(left))}`}.`,
  ask: ([label, what, count], who, state) => {
    const [name, client] = [nameOf(label), state.clients.get(nameOf(label))];
    if (client === undefined) return "";
    if (what === "refused") return `${name}'s connection refuses those bytes.`;
    if (what === "shutdown") return client.state === "open" ? `${name} is disconnecting: it takes no more output.` : "";
    if (what !== "send") return client.paused === (what === "pause") ? "" : `Reading from ${name} ${client.paused ? "resumes" : "is paused"}.`;
    const waiting = client.given - client.replied;
    const crosses = waiting > 0 && waiting < state.mark && waiting + Number(count) >= state.mark;
    return `${who} gives ${code("connection_send")} a copy of ${size(Number(count))} for ${name}.${crosses ? " The output is now past the high-water mark." : ""}`;
  },
  halt: (_, who, __, { name }) => `${who} gets no further than this line of ${code(name)}.`,
};

/**
 * The sentence for an event, or "" for one that the page does not stop at.
 * @param {import("./events.js").TraceEvent} event @param {import("./state.js").State} before
 */
export const tell = (event, before) => (Object.hasOwn(TELLERS, event.kind) ? TELLERS[event.kind](event.args, event.thread, before, event) : "");

/** For the events in between. @param {import("./events.js").TraceEvent} event */
export const tellCall = ({ kind, thread, name }) => (kind === "enter" ? `${thread} calls ${code(name)}.` : `${code(name)} returns.`);

/** How it ended, and what was left undone. @param {import("./events.js").TraceEvent[]} events */
export const tellEnding = (events) => ["end", "left"].flatMap((kind) => events.filter((event) => event.kind === kind)).map(({ args }) => args[0]).join(" ");
