// A lane for each thread and one for the clients, with a column for each stop.
import { byId, make, shape } from "./dom.js";

/** @typedef {import("./story.js").Story} Story */

const NARROWEST = 15; // pixels of a column
const WIDEST = 44;

/** @type {Record<string, string>} */
const BADGES = { clock: "◷", hold: "‖", release: "▸", signal: "!", limit: "·", end: "■" };

/** What a client does, drawn under its name. @type {Record<string, string>} */
const DEEDS = { connects: "+", sends: "→", gets: "←", closes: "×", resets: "×", finishes: "×", failed: "!" };

/** @param {Story} story */
const laneNames = (story) => (story.last.clients.size > 0 ? ["-"] : []).concat([...story.last.threads.keys()]);

/** @param {import("./state.js").Thread | undefined} thread */
function statusOf(thread) {
  if (thread === undefined || thread.ended) return thread ? "ended" : "not started";
  if (thread.asleep) return `asleep in ${thread.asleep.replace("pthread_", "").replace("cond_clockwait", "clockwait")}`;
  return thread.phase === "" || thread.phase === "wait" ? "running" : `running: ${thread.phase}`;
}

/**
 * The bands of one thread: a thin line while it sleeps, and a box for each phase.
 * @param {import("./story.js").Stop[]} stops @param {string} name @param {number} y @param {number} column
 */
function drawBands(stops, name, y, column) {
  const parts = [];
  for (let start = 0, end = 1; start < stops.length; start = end++) {
    const doing = stops[start].doing.get(name);
    while (end < stops.length && stops[end].doing.get(name) === doing) end++;
    if (doing === undefined) continue;
    const [x, width, half] = [start * column, (end - start) * column, doing === "asleep" ? 1 : 10];
    parts.push(shape("rect", { class: `band ${doing}`, x, y: y - half, width: width - 1, height: 2 * half, rx: 3 }));
    if (doing !== "asleep" && width > 7 * doing.length + 4) parts.push(shape("text", { x: x + width / 2, y: y + 4 }, doing));
  }
  return parts;
}

/** @param {Story} story @param {import("./state.js").State} state @param {number} now the current stop @param {(stop: number) => void} go */
export function drawLanes(story, state, now, go) {
  const names = laneNames(story);
  const actor = story.events[story.stops[now].index].thread;
  byId("lane-names").replaceChildren(...names.map((name) => {
    const row = make("div", name === actor ? "acting" : "", make("b", "", name === "-" ? "clients" : name));
    if (name !== "-") row.append(make("span", "", statusOf(state.threads.get(name))));
    row.dataset.thread = name;
    return row;
  }));

  // The picture stands still, and turns a page when the cursor nears its edge.
  const width = byId("lane-picture").clientWidth;
  const column = Math.min(WIDEST, Math.max(NARROWEST, width / story.stops.length));
  const room = Math.max(4, Math.floor(width / column + 0.01));
  const page = Math.floor(room * 0.6);
  const first = Math.max(0, Math.min(Math.floor((now - room * 0.25) / page) * page, story.stops.length - room));
  const stops = story.stops.slice(first, first + room);
  const height = byId("lane-names").clientHeight;
  const lane = height / names.length;
  /** @param {number} stop */
  const xOf = (stop) => (stop - first + 0.5) * column;
  /** @param {number} stop */
  const yOf = (stop) => (names.indexOf(story.events[story.stops[stop].index].thread) + 0.5) * lane;

  const picture = shape("svg", { width, height, "aria-hidden": "true" });
  names.forEach((name, i) => picture.append(...drawBands(stops, name, (i + 0.5) * lane, column)));
  stops.forEach(({ index }, i) => {
    const { thread, kind, args } = story.events[index];
    if (thread !== "-" || !names.includes(thread)) return;
    const [x, y] = [xOf(first + i), yOf(first + i)];
    picture.append(shape("text", { class: "badge", x, y: y + (kind in DEEDS ? 1 : 5) }, BADGES[kind] ?? args[0]));
    picture.append(shape("text", { class: "deed", x, y: y + 11 }, DEEDS[kind] ?? ""));
  });
  for (const { from, to, kind } of story.arrows) {
    if (to < first || from >= first + room) continue;
    const edge = yOf(to) > yOf(from) ? 9 : -9;
    picture.append(shape("line", { class: `arrow ${kind}`, x1: xOf(from), y1: yOf(from) + edge, x2: xOf(to), y2: yOf(to) - edge }));
  }
  const left = xOf(now) - column / 2;
  picture.append(shape("rect", { class: "future", x: left + column, y: 0, width, height }));
  picture.append(shape("rect", { class: "cursor", x: left, y: 0, width: column, height }));
  if (names.includes(actor)) picture.append(shape("rect", { class: "actor", x: left, y: yOf(now) - 13, width: column, height: 26, rx: 4 }));
  picture.addEventListener("click", (event) => go(first + Math.floor((event.clientX - picture.getBoundingClientRect().left) / column)));
  byId("lane-picture").replaceChildren(picture);
  byId("legend").hidden = story.arrows.length === 0;
}
