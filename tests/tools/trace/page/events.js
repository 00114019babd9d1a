// Reads the events that page.sh has put into the page. docs/tracing.md gives their format.

/**
 * @typedef {{name: string, calledAt: string, caller: Frame | null, depth: number}} Frame
 * @typedef {object} TraceEvent
 * @property {string} thread "-" for the clients and the clock
 * @property {string} kind
 * @property {string} name the function
 * @property {string} place FILE:LINE
 * @property {string[]} args
 * @property {Frame | null} frame the top of its thread's stack, once it has happened
 */

/** @param {string} text @returns {TraceEvent[]} */
export function parseEvents(text) {
  /** @type {Map<string, TraceEvent>} */
  const latest = new Map();
  /** @type {TraceEvent | undefined} */
  let last;
  return text.split("\n").filter(Boolean).map((line) => {
    const [thread, kind = "", name = "-", place = "-", ...args] = line.split("\t");
    let frame = latest.get(thread)?.frame ?? null;
    // Nobody calls a signal handler: the frame below it stands where it stood.
    const calledAt = place === "-" ? latest.get(thread)?.place ?? place : place;
    if (kind === "enter") frame = { name, calledAt, caller: frame, depth: (frame?.depth ?? 0) + 1 };
    const body = kind === "exit" ? frame?.calledAt ?? place : kind === "enter" && /:\d+$/.test(args[0] ?? "") ? args[0] : place;
    if (kind === "exit") frame = frame?.caller ?? null;
    // A callback that the recorder announces is shown from inside.
    if (kind === "enter" && last?.thread === thread && last.name === name && ["call", "protocol"].includes(last.kind)) Object.assign(last, { frame, place: body });
    last = { thread, kind, name, place: body, args, frame };
    latest.set(thread, last);
    return last;
  });
}

/** Of a descriptor's label, such as "6:A". @param {string} label */
export const nameOf = (label) => label.slice(label.indexOf(":") + 1);

/** @param {string} label */
export const numberOf = (label) => parseInt(label, 10);

/** The bytes of a quoted message, each as it is written: a character's later bytes are "". @param {string} quoted */
const bytesOf = (quoted) =>
  (quoted.slice(1, -1).match(/\\x..|\\.|./gu) ?? []).flatMap((text) => (text < "\x80" ? text : [text, ...Array(new Blob([text]).size - 1).fill("")]));

/**
 * The known bytes of each stream, by offset. "A>" is what A sent, and "A<" what was sent to it.
 * @param {TraceEvent[]} events
 */
export function collectStreams(events) {
  /** @type {Map<string, {length: number, bytes: Map<number, string>}>} */
  const streams = new Map();
  const live = !events.some((event) => event.kind === "connects");
  for (const { kind, args } of events) {
    if (kind !== "send" && kind !== (live ? "recv" : "sends")) continue;
    const key = nameOf(args[0]) + (kind === "send" ? "<" : ">");
    const stream = streams.get(key) ?? { length: 0, bytes: new Map() };
    bytesOf(args[2]).forEach((byte, i) => stream.bytes.set(stream.length + i, byte));
    stream.length += Number(args[1]);
    streams.set(key, stream);
  }
  return streams;
}
