// A row for each connection: where its bytes are, from the client to the server and back.
import { byId, make } from "./dom.js";
import { nameOf } from "./events.js";
import { newClient } from "./state.js";
import { size } from "./words.js";

/** @typedef {ReturnType<typeof import("./events.js").collectStreams>} Streams */

const MOST_ROWS = 8;
const MOST_QUOTED = 24; // bytes

/** What a stream has from one offset on, if it is short and known. @param {Streams} streams @param {string} key @param {number} from @param {number} count */
function excerpt(streams, key, from, count) {
  const bytes = Array.from({ length: count <= MOST_QUOTED ? count : 0 }, (_, i) => streams.get(key)?.bytes.get(from + i));
  return bytes.includes(undefined) ? "" : bytes.join("");
}

/** A box, filled to scale. @param {string} part @param {number} count @param {string} text @param {number} scale @param {number} mark */
function gauge(part, count, text, scale, mark = 0) {
  const element = make("div", `gauge ${part}`, count <= 0 ? "" : text ? make("code", "", `"${text}"`) : size(count));
  element.style.setProperty("--fill", count > 0 ? `max(3px, ${(100 * count) / scale}%)` : "0%");
  element.title = count > 0 ? `${size(count)} ${text}` : "";
  if (mark > 0) element.appendChild(make("small", "mark", "mark")).style.left = `${(100 * mark) / scale}%`;
  return element;
}

/** @param {string} name @param {import("./state.js").Client} client @param {Streams} streams @param {number} scale @param {number} mark */
function clientRow(name, client, streams, scale, mark) {
  // A closed socket's queues and buffers are gone, or no longer the server's concern.
  const closed = client.state === "closed";
  /** @param {string} part @param {string} way @param {number} from @param {number} to @param {boolean} gone */
  const box = (part, way, from, to, gone = closed) =>
    gauge(part, gone ? 0 : to - from, excerpt(streams, name + way, from, to - from), scale, part === "output" ? mark : 0);
  const row = make("div", client.doing === "not connected" ? "client absent" : "client",
    make("div", "who", make("b", "", name), make("small", "", client.doing)),
    make("div", "total sent", `sent ${size(client.sent)}`),
    box("inward", ">", client.received, client.sent),
    mark > 0 ? box("input", ">", client.consumed, client.received) : make("div", "total input", `read ${size(client.received)}`),
    make("div", "server", make("span", "", client.state + (client.paused && !closed ? ", paused" : "")),
      make("small", "", client.fd < 0 ? "" : `${closed ? "was " : ""}fd ${client.fd}, on ${client.thread}`)),
    make("div", "total got", `got ${size(client.got)}`),
    box("outward", "<", client.got, client.replied, ["closed", "reset"].includes(client.doing)),
    box("output", "<", client.replied, client.given),
    ...["→", "→", "←", "←"].map((arrow, i) => make("span", `flow flow${i}`, arrow)));
  row.dataset.client = name;
  return row;
}

/**
 * @param {import("./story.js").Story} story @param {import("./state.js").State} state @param {Streams} streams
 * @param {import("./events.js").TraceEvent} event
 */
export function drawClients(story, state, streams, event) {
  const all = [...story.last.clients.keys()];
  byId("connections").hidden = all.length === 0;
  const { mark } = story.last;
  byId("buffers-title").textContent = mark > 0 ? `buffers; the mark is ${size(mark)}` : "in the server";
  const scale = Math.max(24, story.fullest, 1.4 * mark);

  const concerned = event.args.slice(0, 2).map(nameOf).find((name) => story.last.clients.has(name));
  const newest = concerned === undefined ? state.clients.size - 1 : all.indexOf(concerned);
  const first = Math.max(0, Math.floor(newest / MOST_ROWS) * MOST_ROWS);
  const rows = all.slice(first, first + MOST_ROWS).map((name) => {
    const row = clientRow(name, state.clients.get(name) ?? newClient(), streams, scale, mark);
    row.classList.toggle("acting", name === concerned);
    return row;
  });
  if (all.length > MOST_ROWS) rows.push(make("p", "more", `These are ${rows.length} of ${all.length} clients.`));
  byId("clients").replaceChildren(...rows);
}
