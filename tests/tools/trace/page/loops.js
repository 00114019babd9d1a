// A card for each loop: its turn, what the kernel watches and reported, and what waits to run.
import { byId, make } from "./dom.js";
import { nameOf, numberOf } from "./events.js";
import { threadOf } from "./state.js";
import { duration } from "./words.js";

const MOST_CHIPS = 12;

/** @param {string} title @param {HTMLElement[]} chips */
function loopRow(title, chips) {
  const shown = chips.slice(0, MOST_CHIPS);
  if (chips.length > shown.length) shown.push(make("span", "more", `and ${chips.length - shown.length} more`));
  const cell = make("dd", "", ...shown);
  cell.dataset.part = title;
  return [make("dt", "", title), cell];
}

/** Only a client can be anything but readable. @param {string} label @param {string} events */
const wishOf = (label, events) => (events === "read" && /:[a-z]/.test(label) ? "" : ` ${events.replaceAll(",", "+")}`);

/** @param {string} label @param {string} events @param {string} classes */
const descriptorChip = (label, events, classes) =>
  make("span", `chip ${classes}`, make("small", "", `${numberOf(label)} `), nameOf(label), make("small", "", wishOf(label, events)));

/** @param {import("./state.js").Job} job */
const jobChip = ({ name, owner, phase, deadline }) =>
  make("span", `chip ${phase}`, owner === "-" ? name : `${name}(${nameOf(owner)})`, make("small", "", phase === "timers" ? ` at ${duration(deadline)}` : ""));

/**
 * @param {string} name @param {import("./state.js").State} state @param {string[]} phases
 * @param {import("./events.js").TraceEvent} event
 */
function loopCard(name, state, phases, event) {
  const thread = threadOf(state, name);
  /** @param {string} label */
  const changed = (label) => (event.kind === "watch" && event.thread === name && event.args[0] === label ? "fresh" : "");
  /** @param {string} label */
  const isCalled = (label) => event.kind === "call" && event.thread === name && event.args[0] === "events" && event.args[1] === label;
  const rows = [
    loopRow("watches", [...thread.watches].map(([label, events]) => descriptorChip(label, events, changed(label)))),
    loopRow("ready", thread.ready.map(({ label, events, fate }) => descriptorChip(label, events, `events ${isCalled(label) ? "fresh" : fate}`))),
  ];
  for (const phase of phases.slice(2))
    rows.push(loopRow(phase, thread.jobs.filter((job) => job.phase === phase).toSorted((a, b) => a.deadline - b.deadline).map(jobChip)));
  const card = make("section", event.thread === name ? "card acting" : "card",
    make("h2", "", `${name}'s loop`, make("small", "", thread.turn > 0 ? ` turn ${thread.turn}` : "")),
    make("div", "phases", ...phases.map((phase) => make("span", phase === thread.phase ? `now ${phase}` : "", phase))),
    make("dl", "", ...rows.flat()));
  card.dataset.loop = name;
  return card;
}

/**
 * @param {import("./story.js").Story} story @param {import("./state.js").State} state
 * @param {import("./events.js").TraceEvent} event
 */
export function drawLoops(story, state, event) {
  const phases = ["wait", "events", ...(story.events.some(({ kind }) => kind === "loop") ? ["timers", "tasks", "deferred"] : [])];
  const names = [...story.last.threads].filter(([, thread]) => thread.turn > 0).map(([name]) => name);
  byId("loops").classList.toggle("crowded", names.length > 2);
  byId("loops").replaceChildren(...names.map((name) => loopCard(name, state, phases, event)));
}
