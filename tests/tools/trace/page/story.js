// Finds the events that are worth stopping at, and what joins them.
import { apply, newState } from "./state.js";
import { tell, tellEnding } from "./words.js";

/**
 * @typedef {import("./events.js").TraceEvent} TraceEvent
 * @typedef {object} Stop an event that has a sentence
 * @property {number} index among the events
 * @property {string} sentence
 * @property {Map<string, string>} doing for each thread: "asleep", a phase, or "running"
 * @property {boolean} beginsTurn
 * @typedef {{from: number, to: number, kind: "post" | "wakeup"}} Arrow between two stops
 * @typedef {ReturnType<typeof makeStory>} Story
 */

/** @param {TraceEvent[]} events @param {Stop[]} stops */
function findArrows(events, stops) {
  /** @type {Arrow[]} */
  const arrows = [];
  /** @type {Map<string, number>} what a later event will answer, and the stop that asked */
  const open = new Map();
  /** @type {Map<string, string>} what each thread sleeps on */
  const objects = new Map();
  stops.forEach(({ index }, to) => {
    const { kind, thread, args } = events[index];
    if (kind === "post" && args[3] !== thread) open.set(`task ${args[2]}`, to);
    if (kind === "ring") open.set(`thread ${args[1]}`, to);
    if (kind === "start") open.set(`thread ${args[0]}`, to);
    if (kind === "sleep") objects.set(thread, args[1]);
    if (kind === "notify") for (const [name, object] of objects) if (object === args[1]) open.set(`thread ${name}`, to);
    if (kind === "wake") objects.delete(thread);

    const key = kind === "call" ? `task ${args[2]}` : ["ready", "wake", "begin"].includes(kind) ? `thread ${thread}` : "";
    const from = open.get(key);
    if (from !== undefined) arrows.push({ from, to, kind: kind === "call" ? "post" : "wakeup" });
    open.delete(key);
  });
  return arrows;
}

/** @param {TraceEvent[]} events */
export function makeStory(events) {
  const state = newState();
  /** @type {Stop[]} */
  const stops = [];
  let fullest = 0; // the most bytes that ever waited in one place

  events.forEach((event, index) => {
    const sentence = event.kind === "end" ? tellEnding(events) : tell(event, state);
    apply(state, event);
    if (sentence === "") return;
    const doing = new Map();
    for (const [name, thread] of state.threads) if (!thread.ended) doing.set(name, thread.asleep ? "asleep" : thread.phase || "running");
    const switched = event.kind === "step" && events[stops.at(-1)?.index ?? 0].thread !== event.thread;
    stops.push({ index, sentence, doing, beginsTurn: switched || event.kind === "ready" || event.kind === "wake" });
    const client = state.clients.get(event.args[0]?.replace(/^\d+:/, ""));
    if (client) fullest = Math.max(fullest, client.sent - client.received, client.replied - client.got, client.received - client.consumed, client.given - client.replied);
  });

  /** The state once the event with this index has happened. @param {number} index */
  function stateAt(index) {
    const result = newState();
    for (let i = 0; i <= index; i++) apply(result, events[i]);
    return result;
  }

  return { events, stops, arrows: findArrows(events, stops), last: state, fullest, stateAt };
}

/** The first stop at which two runs differ, or -1. How a long message is cut up is the kernel's choice. @param {Story} one @param {Story} other */
export function firstDifference(one, other) {
  /** @param {Stop | undefined} stop */
  const gist = (stop) => stop?.sentence.replace(/\d+ [KM]iB|\d+,[\d,]+ bytes/g, "");
  return one.stops.findIndex((stop, i) => gist(stop) !== gist(other.stops[i]));
}
