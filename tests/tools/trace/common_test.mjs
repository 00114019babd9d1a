// What the tracer's two test files share.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const scratch = mkdtempSync(join(tmpdir(), "trace test "));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/** The names of the course's scenes. */
export const SCENES = readdirSync("tests/tools/trace/scenes")
  .filter((file) => file.endsWith(".scene") && file !== "live.scene")
  .map((file) => file.replace(/^\d+-|\.scene$/g, ""));

export const run = (...settings) => spawnSync("make", ["-s", "trace", ...settings], { encoding: "utf8", timeout: 300000 });

/** The timeline that make trace printed, the path of its page, and the events of its JSON. */
export function results(timeline) {
  const [page, json] = timeline.match(/build\/trace\/.*/g);
  return { timeline, page, events: JSON.parse(readFileSync(json, "utf8")).traceEvents };
}

export function trace(...settings) {
  const { status, stdout, stderr } = run(...settings);
  assert.equal(status, 0, stderr);
  return results(stdout);
}

/** Writes a scene, and returns the setting that names it. */
export function scene(name, text) {
  writeFileSync(join(scratch, `${name}.scene`), text);
  return `SCENE=${join(scratch, `${name}.scene`)}`;
}

/** Copies a step as a learner's, with a change to its sources, and returns the setting that names it. */
export function copy(step, change) {
  const directory = mkdtempSync(join(scratch, "copy "));
  for (const file of readdirSync(step).filter((name) => /\.[ch]$/.test(name)))
    writeFileSync(join(directory, file), change(readFileSync(join(step, file), "utf8")));
  return `DIR=${directory}`;
}

/** A copy of step 2 in which socket_send begins by calling the learner's own function `mine`. */
export const withHelper = (body) =>
  copy("step02_poll", (text) =>
    text.replace(/^ssize_t socket_send\(.*\{$/m, (head) => `static void mine(void) {\n${body}\n}\n${head}\nmine();`));

/** The sizes in one client's events of one kind, added up. */
export const total = (events, kind, client) =>
  events
    .filter((event) => event.ph === "i" && event.name === kind)
    .map((event) => event.args.details.replace(/^\d+:/, "").split(" "))
    .reduce((sum, [name, size]) => sum + (name === client ? Number(size) : 0), 0);
