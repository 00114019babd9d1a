// Joins the parts, and moves through the trace.
import { drawClients } from "./clients.js";
import { byId, dataOf, make } from "./dom.js";
import { collectStreams, parseEvents } from "./events.js";
import { drawLanes } from "./lanes.js";
import { drawLoops } from "./loops.js";
import { drawSchedule } from "./schedule.js";
import { drawSource } from "./source.js";
import { firstDifference, makeStory } from "./story.js";
import { CODE, duration, tellCall } from "./words.js";

const allEvents = parseEvents(dataOf("events")[0]);
const trace = makeStory(allEvents);
const rightRun = makeStory(parseEvents(dataOf("right")[0]));
const difference = rightRun.stops.length > 0 ? firstDifference(trace, rightRun) : -1;
const allStreams = collectStreams(allEvents);
const hasClock = allEvents.some((event) => event.kind === "clock");
const [stepNumber = "", hint = "", flags = "", opening = "start"] = allEvents.find((event) => event.kind === "scene")?.args ?? [];
const slider = /** @type {HTMLInputElement} */ (byId("slider"));
const SPEEDS = Object.entries({ steady: 1, fast: 4, slow: 0.5 });

let position = 0; // the index of the event that has just happened
let player = 0; // the timer, while it plays
let speed = 0; // an index of SPEEDS
let addressTimer = 0; // browsers limit how often the address may change

/** The last stop at or before the position. */
const currentStop = () => Math.max(0, trace.stops.findLastIndex((stop) => stop.index <= position));

/** @param {string} sentence */
const withCode = (sentence) => sentence.split(CODE).map((text, i) => (i % 2 ? make("code", "", text) : text));

function draw() {
  const [event, state, stop] = [allEvents[position], trace.stateAt(position), currentStop()];
  const beyond = position - trace.stops[stop].index; // calls and returns
  byId("sentence").replaceChildren(...withCode(beyond === 0 ? trace.stops[stop].sentence : tellCall(event)));
  if (stop === difference && beyond === 0)
    byId("sentence").append(make("small", "bug", "Without the bug, this comes instead: ", ...withCode(rightRun.stops[stop].sentence)));
  clearTimeout(addressTimer);
  addressTimer = window.setTimeout(() => history.replaceState(null, "", `#${stop + 1}${beyond ? `+${beyond}` : ""}`), 100);
  byId("clock").textContent = hasClock ? `clock ${duration(state.clock)}` : "";
  byId("count").textContent = `${stop + 1} of ${trace.stops.length}`;
  slider.value = String(stop);
  drawLanes(trace, state, stop, jump);
  drawLoops(trace, state, event);
  drawClients(trace, state, allStreams, event);
  if (stepNumber === "") drawSchedule(trace, stop);
  drawSource(allEvents.findLast((other, index) => index <= position && other.thread !== "-"));
}

/** @param {number} stop @param {number} beyond */
function show(stop, beyond = 0) {
  position = Math.min(trace.stops[Math.max(0, Math.min(stop, trace.stops.length - 1))].index + beyond, allEvents.length - 1);
  draw();
}

function pause() {
  clearTimeout(player);
  player = 0;
  byId("play").textContent = "Play";
}

/** @param {number} stop @param {number} beyond */
function jump(stop, beyond = 0) {
  pause();
  show(stop, beyond);
}

/** Gives each sentence the time that it takes to read. */
function play() {
  if (currentStop() === trace.stops.length - 1) return pause();
  byId("play").textContent = "Pause";
  player = window.setTimeout(() => {
    show(currentStop() + 1);
    play();
  }, (700 + 25 * trace.stops[currentStop()].sentence.length) / SPEEDS[speed][1]);
}

/** @param {1 | -1} direction @param {(stop: import("./story.js").Stop) => boolean} wanted */
function seek(direction, wanted) {
  const found = direction > 0
    ? trace.stops.findIndex((stop) => stop.index > position && wanted(stop))
    : trace.stops.findLastIndex((stop) => stop.index < position && wanted(stop));
  jump(found < 0 ? direction * trace.stops.length : found);
}

/** Goes to the next call or return, or to a stop that comes before it. @param {1 | -1} direction */
function seekCall(direction) {
  pause();
  const stops = new Set(trace.stops.map((stop) => stop.index));
  for (let index = position + direction; index >= trace.stops[0].index && index < allEvents.length; index += direction) {
    if (stops.has(index) || ["enter", "exit"].includes(allEvents[index].kind)) {
      position = index;
      return draw();
    }
  }
}

/** Each button's keys and its work. @type {Record<string, [string, () => void]>} */
const COMMANDS = {
  first: ["Home", () => jump(0)],
  "turn-back": ["ArrowUp", () => seek(-1, (stop) => stop.beginsTurn)],
  back: ["ArrowLeft", () => seek(-1, () => true)],
  "call-back": ["Shift+ArrowLeft", () => seekCall(-1)],
  play: [" ", () => {
    if (player) return pause();
    if (currentStop() === trace.stops.length - 1) show(0);
    play();
  }],
  "call-on": ["Shift+ArrowRight", () => seekCall(1)],
  on: ["ArrowRight", () => seek(1, () => true)],
  "turn-on": ["ArrowDown", () => seek(1, (stop) => stop.beginsTurn)],
  last: ["End", () => jump(trace.stops.length)],
  difference: ["d", () => difference >= 0 && jump(difference)],
  speed: ["s", () => {
    speed = (speed + 1) % SPEEDS.length;
    byId("speed").textContent = SPEEDS[speed][0];
  }],
};

for (const [id, [, run]] of Object.entries(COMMANDS)) byId(id).addEventListener("click", run);
document.addEventListener("keydown", (event) => {
  const key = (event.shiftKey ? "Shift+" : "") + event.key;
  const command = Object.values(COMMANDS).find(([wanted]) => wanted === key);
  if (key === "Escape") {
    pause();
    parent.postMessage("escape", "*"); // a book that holds this page takes the keys back
  }
  if (!command || event.ctrlKey || event.altKey || event.metaKey) return;
  event.preventDefault();
  command[1]();
});
slider.max = String(trace.stops.length - 1);
slider.addEventListener("input", () => jump(Number(slider.value)));
window.addEventListener("resize", draw);

/** At #STOP or #STOP+EVENTS, or else where the scene's first action is. */
function openAtAddress() {
  const action = opening === "start" ? 0 : allEvents.findIndex((event) => event.kind === "action");
  const first = opening === "live" ? allEvents.findIndex((event) => event.kind === "clock") : action;
  const [, stop, beyond = 0] = location.hash.match(/^#(\d+)(?:\+(\d+))?$/) ?? [];
  jump(stop ? Number(stop) - 1 : trace.stops.findIndex(({ index }) => index >= first), Number(beyond));
}

const bug = allEvents.find((event) => event.kind === "bug")?.args;
const theme = new URLSearchParams(location.search).get("theme");
if (theme === "light" || theme === "dark") document.documentElement.style.colorScheme = theme;
document.title = byId("title").textContent = dataOf("title")[0].trim();
byId("setting").textContent = stepNumber && `step ${stepNumber} ${flags}`;
byId("hint").textContent = bug ? `With the bug ${bug[0]}: this copy ${bug[1]}.` : hint;
byId("difference").hidden = difference < 0;
byId("hint").classList.toggle("bug", bug !== undefined);
const loopCount = [...trace.last.threads.values()].filter((thread) => thread.turn > 0).length;
document.body.classList.toggle("roomy", loopCount <= 2 && trace.last.threads.size <= 3 && trace.last.clients.size <= 4 - loopCount);
window.addEventListener("hashchange", openAtAddress);
openAtAddress();
