// Opens every scene's page from disk in Chromium, steps through it, and checks known moments.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch } from "../../../.ci/browser.mjs";
import { scene, SCENES, scratch, total, trace, withHelper } from "./common_test.mjs";

const browser = await launch();
after(() => browser.close());
const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, hasTouch: true });
page.setDefaultTimeout(120000);
const problems = [];
page.on("pageerror", (error) => problems.push(error.message));
page.on("request", (request) => request.isNavigationRequest() || problems.push(request.url()));
afterEach(() => assert.deepEqual(problems.splice(0), []));

const open = (path) => page.goto(pathToFileURL(path).href);
const textOf = (selector) => page.locator(selector).textContent();
const loop = (name, part) => `[data-loop="${name}"] [data-part="${part}"]`;
const client = (name, part) => `[data-client="${name}"] .${part}`;
const lane = (name) => `[data-thread="${name}"]`;

/** Steps on until the sentence matches. */
async function reach(pattern) {
  const found = await page.evaluate((source) => {
    const slider = document.getElementById("slider");
    const matches = () => new RegExp(source).test(document.getElementById("sentence").textContent);
    while (!matches() && slider.value !== slider.max) document.getElementById("on").click();
    return matches();
  }, pattern.source);
  assert.ok(found, `no sentence matches ${pattern}`);
}

/** The clients that a scene cuts off with bytes on their way. */
const CUT_OFF = { "client-gone": "B", "stale-event": "A" };

/** For each scene, moments in order: a sentence, and what the page shows then. */
const MOMENTS = {
  "second-client": [
    [/^B sends/, { [lane("main")]: /asleep in recv/, [client("B", "inward")]: /^"two\\n"$/, [client("B", "server")]: /not accepted/, "#loops": /^$/ }],
    [/accepts B .* the number that A had/, { ".here": /accept4?\(/, "#stack": /^main.*socket_accept$/ }],
  ],
  "client-gone": [[/send gives EPIPE/, { [client("B", "who")]: /closed/ }]],
  "two-clients": [[/A is readable and B is readable/, { [loop("main", "ready")]: /A read.*B read/, ".phases": /^waitevents$/ }]],
  "slow-reader": [
    [/^B reads/, { [loop("main", "watches")]: /A write/, [client("A", "output")]: /\d/, [client("A", "inward")]: /more/ }],
    [/watches A for input/, { [client("A", "output")]: /^$/ }],
  ],
  timers: [
    [/at most 3 s/, { [loop("main", "timers")]: /^\w+\(A\) at 5 s\w+\(B\) at 7 s$/ }],
    [/runs a task/, { [loop("main", "deferred")]: /\(A\)/, ".phases .now": /tasks/, "#clock": /6 s/ }],
  ],
  level: [[/^main wakes: A is/, {}], [/wait returns: A is readable\./, { [client("A", "inward")]: /^"two six\\n"$/ }]],
  edge: [[/After 16 reads the budget is spent/, {}], [/reads "hi/, { [loop("main", "tasks")]: /^\w+\(A\)$/, [client("A", "inward")]: /^"r17 r18\\n"$/ }]],
  "stale-event": [[/accepts C .* that A had/, { ".chip.dropped": /A read/ }], [/event for A has reached no handler/, {}]],
  "reused-descriptor": [
    [/read handler of A/, { ".chip.fresh": /A read/ }],
    [/accepts B .* that A had/, { [loop("main", "deferred")]: /\(A\)/, [client("A", "server")]: /closed/ }],
  ],
  wakeup: [
    [/io calls sem_post/, { [lane("main")]: /asleep in sem_wait/ }],
    [/io calls pthread_cond_broadcast/, { [lane("main")]: /asleep in cond_wait/ }],
    [/rings/, { [lane("io")]: /asleep in epoll_wait/, [loop("io", "tasks")]: /arrive/, ".here": /eventfd_write/ }],
    [/runs a task/, { [loop("io", "tasks")]: /^$/, "#stack-title": /^io/ }],
  ],
  "round-robin": [[/^B sends/, { [loop("io0", "watches")]: /A read.*C read/, [loop("io1", "watches")]: /B read.*D read/ }]],
  reuseport: [[/^B sends/, { [loop("io0", "watches")]: /listener/, [loop("io1", "watches")]: /listener/, '[data-loop="main"] h2': /turn 1$/ }]],
  exclusive: [[/^A connects/, { [loop("io0", "watches")]: /listener read\+exclusive/, [loop("io1", "watches")]: /listener read\+exclusive/ }]],
  pieces: [
    [/protocol's on_message/, { [client("A", "input")]: /^"one\\ntw"$/ }],
    [/^A reads "one/, { [client("A", "input")]: /^"tw"$/ }],
    [/^A reads "two/, { [client("A", "input")]: /^"thr"$/ }],
  ],
  "high-water-mark": [
    [/past the high-water mark/, { "#buffers-title": /48 KiB/ }],
    [/^A sends "more/, { [client("A", "server")]: /paused/, [loop("main", "watches")]: /A write/ }],
    [/Reading from A resumes/, { [client("A", "output")]: /^mark$/ }],
  ],
  "graceful-stop": [
    [/^A begins to read/, { [client("A", "output")]: /\d/, [client("B", "server")]: /closed/ }],
    [/shuts its sending side to A/, { [client("A", "server")]: /disconnecting/ }],
    [/exited with status 0/, { [client("A", "got")]: /40 KiB/, [lane("main")]: /ended/, [client("A", "server")]: /closed/ }],
  ],
  "slow-stop": [
    [/protocol's on_stop/, { [client("A", "got")]: /got 0 bytes/, [lane("worker0")]: /asleep in clockwait/ }],
    [/exited with status 0/, { [client("A", "got")]: /got \d{3} bytes/, [lane("worker0")]: /ended/ }],
  ],
  chat: [[/io0 rings/, { [loop("io1", "tasks")]: /\w/ }], [/^B reads "hello/, { [client("A", "got")]: /0 bytes/ }]],
  worker: [[/^B reads/, { [lane("worker0")]: /asleep/, [client("A", "got")]: /got 0 bytes/ }], [/worker0 posts/, { "#clock": /500 ms/ }]],
};

/** Steps to the end and back, and clicks every frame on the way: once for each function that it calls. */
async function checkEveryStop(path) {
  assert.ok(!readFileSync(path, "utf8").includes(process.cwd()), "the page holds the builder's directory");
  const seen = await page.evaluate(() => {
    const text = (id) => document.getElementById(id).textContent;
    const press = (id) => (document.getElementById(id).click(), ["sentence", "loops", "clients", "stack", "place"].map(text).join("|"));
    const [lost, calls, count] = [[], new Set(), Number(document.getElementById("slider").max)];
    const forward = Array.from({ length: count + 1 }, (_, i) => {
      const view = press(i === 0 ? "first" : "on");
      for (const frame of document.querySelectorAll("#stack button")) {
        const call = `${frame.textContent} ${frame.nextSibling?.textContent ?? view.split("|").at(-1)}`;
        if (calls.has(call)) continue;
        calls.add(call);
        frame.click();
        if (!document.querySelector(".here") || text("place").startsWith("tests/")) lost.push(`${frame.textContent} at ${text("place")}`);
      }
      return view;
    });
    return { forward, lost, back: forward.map((_, i) => press(i === 0 ? "last" : "back")) };
  });
  assert.deepEqual(seen.lost, []);
  assert.deepEqual(seen.back.reverse(), seen.forward);
  for (const view of seen.forward) assert.doesNotMatch(view, /undefined|NaN|\?\?|^\|/);
}

for (const name of new Set([...SCENES, ...Object.keys(MOMENTS)])) {
  test(name, async () => {
    const { page: path, events, timeline } = trace(`SCENE=${name}`);
    assert.match(timeline, /(is over|status 0)\.\n\n/);
    assert.equal(events.filter((event) => event.ph === "B").length, events.filter((event) => event.ph === "E").length);
    // The recorder, inside the server, agrees with the clients, outside it.
    assert.ok(total(events, "gets", "A") + total(events, "gets", "B") + total(events, "gets", "C") > 0);
    for (const who of "ABCD") {
      if (CUT_OFF[name] === who) continue;
      assert.equal(total(events, "send", who), total(events, "gets", who));
      assert.equal(total(events, "recv", who), total(events, "sends", who));
    }

    await open(path);
    for (const [sentence, shown] of MOMENTS[name] ?? []) {
      await reach(sentence);
      for (const [selector, pattern] of Object.entries(shown)) assert.match(await textOf(selector), pattern, `${selector} at ${sentence}`);
    }
    await checkEveryStop(path);
  });
}

/** For a bug, the first event that differs, and what the right run has in its place. */
for (const [bug, sentence] of Object.entries({
  "no-wakeup": /^Nothing is ready.*instead: main rings/,
  "read-while-waiting": /instead: main now watches A for room to write, and not/,
  "release-at-once SCENE=reused-descriptor": /instead: main defers/,
  "no-back-pressure": /instead: The output has reached the mark/,
  "parse-on": /pthread_cond_signal.*instead: Reading from A is paused/,
  sigpipe: /instead: main's send gives EPIPE/,
})) {
  test(`the bug ${bug}`, async () => {
    const { page: path, timeline } = trace(...`BUG=${bug}`.split(" "));
    await open(path);
    await page.click("#difference");
    assert.match(await textOf("#sentence"), sentence);
    await checkEveryStop(path);
    await page.keyboard.press("End");
    if (bug === "no-wakeup") assert.match(timeline, /io sleeps with a task in its queue/);
    if (bug === "sigpipe") assert.match(await textOf("#world"), /mainended.*closed/s);
  });
}

test("the boxes add up, and are to scale", async () => {
  await open("build/trace/slow-reader.html");
  const bytes = async (part) => {
    const [, count = "0", unit] = (await page.locator(client("A", part)).getAttribute("title")).match(/^([\d,]+) (KiB)?/) ?? [];
    return count.replaceAll(",", "") * (unit ? 1024 : 1);
  };
  for (const [sentence, sent] of [[/^main reads .* from A/, 40960], [/takes only/, 40960], [/^B reads/, 40965]]) {
    await reach(sentence);
    assert.equal((await bytes("inward")) + (await bytes("output")) + (await bytes("outward")), sent);
  }
  await open("build/trace/worker.html");
  await reach(/^main sends .* to B/);
  assert.match(await page.locator(client("B", "outward")).getAttribute("style"), /max\(3px, 0\.0\d+%/);
  assert.equal(await page.$eval(".gauge", (box) => getComputedStyle(box).textOverflow), "ellipsis");
});

test("the keyboard, the slider and play", async () => {
  await open("build/trace/wakeup.html");
  const press = async (key) => (await page.keyboard.press(key), textOf("#sentence"));
  assert.match(await press("End"), /is over/);
  assert.match(await press("ArrowUp"), /io wakes: A is readable/);
  assert.match(await press("ArrowLeft"), /^A sends/);
  assert.match(await press("ArrowUp"), /io wakes: its eventfd/);
  assert.match(await press("Shift+ArrowRight"), /^io calls \w+\.$/);
  assert.match(await press("ArrowRight"), /read handler/);
  assert.match(await press("ArrowDown"), /io wakes: A is readable/);
  await page.locator("#slider").fill("4");
  assert.match(await textOf("#count"), /^5 of/);
  await reach(/io wakes: its eventfd/);
  const sentence = await press("Shift+ArrowRight");
  await page.waitForURL(/#\d+\+1$/);
  await page.reload();
  assert.equal(await textOf("#sentence"), sentence);
  await page.dispatchEvent("#lane-picture svg", "pointerdown", { clientX: 700 }); // a swipe begins so
  assert.equal(await textOf("#sentence"), sentence);
  await page.tap("#lane-picture");
  assert.notEqual(await textOf("#sentence"), sentence);
  await page.click("#speed");
  await press("Home");
  assert.deepEqual([await textOf("#speed"), (await textOf("#count")).split(" ")[0]], ["fast", "1"]);
  await page.click("#stack button");
  await press(" ");
  await page.waitForFunction(() => document.getElementById("slider").value !== "0");
  await press(" ");
  assert.equal(await textOf("#play"), "Play");
  const message = await page.evaluateHandle(() => [new Promise((resolve) => addEventListener("message", ({ data }) => resolve(data)))]);
  await press("Escape");
  assert.equal(await message.evaluate(([data]) => data), "escape");
});

test("a client's bytes, a title and a learner's source stay text", async () => {
  const markup = "</div></script><img src=x>&lt;é你好";
  const { page: path } = trace(scene("markup", `Step: 2\nTitle: ${markup}\nA connects\nA sends "${markup}"\n`), withHelper(`/* ${markup} */`));
  await open(path);
  await reach(/^main sends/);
  for (const selector of ["#title", "#sentence", "#listing"]) assert.ok((await textOf(selector)).includes(markup), selector);
  assert.equal(await page.locator("img").count(), 0);
});

test("a server that spins is recorded up to the limit", async () => {
  const { page: path, timeline } = trace("BUG=always-pollout");
  assert.match(timeline, /limit of 100000 events/);
  await open(path);
  await page.keyboard.press("End");
  assert.match(await textOf("#sentence"), /limit of 100000 events/);
  await page.keyboard.press("ArrowUp");
  assert.match(await textOf("#sentence"), /A has room to write/);
});

test("a schedule opens in the page", async () => {
  const [events, path] = [join(scratch, "schedule.tsv"), join(scratch, "schedule.html")];
  writeFileSync(events, "main\tstep\tf\tthread.c:1\tlocks\nio\tsleep\tg\tthread.c:3\tsem_wait\n-\tend\t-\t-\tA deadlock.\n");
  execFileSync("tests/tools/trace/page.sh", [events, "step05_loop_thread", path, "A schedule"]);
  await open(path);
  assert.equal(await textOf(".here"), '#include "thread.h"');
  await reach(/^A deadlock/);
  assert.match(await textOf("#schedule"), /locks thread\.c:1sleeps in sem_wait/);
  assert.match(await textOf(lane("io")), /asleep in sem_wait/);
});
