// make trace, from the terminal: learners' copies, bugs, live recordings and mistakes.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { test } from "node:test";
import { copy, results, run, scene, SCENES, total, trace, withHelper } from "./common_test.mjs";

test("every scene is listed", () => {
  const listed = run().stdout;
  for (const name of SCENES)
    assert.match(listed, new RegExp(`^0[1-7]  ${name} +\\S`, "m"));
});

test("a scene with threads gives the same events twice", () => {
  const shape = () => trace("SCENE=round-robin").events.map(({ tid, name }) => `${tid} ${name}`);
  assert.deepEqual(shape(), shape());
});

test("a scene plays on a later step, and with poll", () => {
  const { timeline } = trace("STEP=6", "SCENE=two-clients", "ARGS=--poller poll --threads 1");
  assert.match(timeline, /io0 +ready A and B: recv A "one\\n"/);
});

/** Gives the private fields of the headers other names, and takes other system calls. */
const otherInside = (text) => text
  .replace(/\b(queued|spare|stopped|heap|memory|watches|channels|last_progress)\b/g, "my_$1")
  .replace(/\b(send|recv)\((fd, [^;]*)\);/g, (_, call, args) => `${call === "send" ? "sendto" : "recvfrom"}(${args}, NULL, 0);`)
  .replace(/\bepoll_wait\(([^;]*)\);/g, "epoll_pwait($1, NULL);")
  .replace(/\bpoll\((fds, [^,]*), [^)]*\)/g, "ppoll($1, NULL, NULL)");

test("a library with another inside gives the same timeline", () => {
  for (const [step, name] of [["step02_poll", "two-clients"], ["step03_epoll_loop", "timers"], ["step07_tcpserver", "pieces"]])
    assert.equal(trace(`SCENE=${name}`, copy(step, otherInside)).timeline, trace(`SCENE=${name}`).timeline);
});

test("a server without the public headers shows its system calls", () => {
  const { stdout, stderr } = run("STEP=3", "SCENE=two-clients", copy("step02_poll", (text) => text));
  assert.match(stderr, /tasks and timers are not shown/);
  assert.match(stdout, /send B "three\\n"/);
});

for (const [what, body, ending] of [
  ["crash", "*(volatile int *)0 = 1;", /died of SIGSEGV\.\nIt was in mine, at socket\.c:\d+/],
  ["abort", 'write(2, "oops\\n", 5); __builtin_abort();', /died of SIGABRT\.\nIt was in mine, .*\nIt printed: oops/],
  ["endless loop", "for (volatile int i = 0;; i = 1) {}", /hangs.*\nIt was in mine, at socket\.c:\d+/],
  ["sleep for ever", "pause();", /The scene is over\.\nB has sent bytes that the server has not read/],
]) {
  test(`a learner's copy is traced up to its ${what}`, () => {
    const { timeline, events } = trace("STEP=2", withHelper(body));
    assert.match(timeline, ending);
    assert.equal(events.findLast((event) => event.ph === "B").name, "mine");
  });
}

test("a live recording has what a real client saw", { timeout: 300000 }, async (context) => {
  const child = spawn("make", ["-s", "trace", "STEP=5", "SCENE=live", "ARGS=--port 0"], { detached: true });
  context.after(() => child.exitCode ?? child.signalCode ?? process.kill(-child.pid, "SIGKILL"));
  let [output, errors] = ["", ""];
  child.stdout.on("data", (data) => (output += data));
  while (!errors.includes("Ctrl-C")) errors += (await once(child.stderr, "data"))[0];

  const socket = connect(Number(errors.match(/nc 127\.0\.0\.1 (\d+)/)[1]), "127.0.0.1");
  socket.end(Buffer.alloc(300000, "\0\xff\t\n", "latin1"));
  const reply = Buffer.concat(await socket.toArray());
  process.kill(-child.pid, "SIGINT");
  await once(child, "close");

  const { events } = results(output);
  assert.equal(reply.length, 300000);
  assert.deepEqual([total(events, "recv", "A"), total(events, "send", "A")], [300000, 300000]);
  assert.match(output, /exited with status 0/);
});

test("a scene from Windows plays like any other", () => {
  const { timeline } = trace(scene("windows", '\ufeffStep: 01\r\nTitle: Mine\r\n\r\nA connects \r\n\tA sends "a\\"\\\\\\n"'));
  assert.match(timeline, /^Step 1: Mine\n/);
  assert.ok(timeline.includes('A       gets "a\\"\\\\\\n"'));
});

test("a mistake is named", () => {
  for (const [settings, message] of [
    [["SCENE=nonesuch"], /neither a scene nor a file/],
    [["SCENE=wakeup", "STEP=4"], /needs step 5/],
    [["SCENE=stale-event", "STEP=4"], /for step 3 only/],
    [["SCENE=live"], /needs STEP/],
    [["BUG=nonesuch"], /no bug called "nonesuch"/],
    [["STEP=1", "BUG=no-wakeup"], /does not fit/],
    [["STEP=1", "DIR=docs"], /has no main\.c/],
    [["STEP=1", "ARGS=--nonesuch"], /nonesuch/],
    [[scene("stepless", "A connects\n")], /needs a line such as "Step: 3"/],
    [[scene("verb", "Step: 1\nA connects\nA dances\n")], /verb\.scene:3: a client connects, sends/],
    [[scene("order", 'Step: 1\nA sends "x"\n')], /order\.scene:2: this client is not connected/],
    [[scene("quote", 'Step: 1\nA connects\nA sends "x\n')], /quote\.scene:3: give some text between two quotes/],
    [[scene("size", "Step: 1\nA connects\nA sends 65M\n")], /size\.scene:3: give a size from 1 to 64M/],
    [["STEP=2", withHelper("nonsense;")], /does not compile/],
  ]) {
    const { status, stderr } = run(...settings);
    assert.equal(status, 2, settings.join(" "));
    assert.match(stderr, message);
  }
});
