// Usage: node redis_clients.mjs PORT. Uses node-redis and ioredis, with default options, on a server
// on loopback. Node ends by itself only if every connection has closed.
import { deepStrictEqual as equal, ok, rejects } from "node:assert";
import { once, EventEmitter } from "node:events";
import { Redis } from "ioredis";
import { createClient } from "redis";

const address = { host: "127.0.0.1", port: Number(process.argv[2]) };
const LONG = 200_000;

/** Both libraries connect again by themselves, which would hide a fault. */
function reconnected() {
  throw new Error("the server ended a connection");
}

async function useNodeRedis() {
  const client = await createClient({ socket: address }).on("reconnecting", reconnected).connect();
  equal(await client.ping(), "PONG");
  equal(await client.echo("é\r\n"), "é\r\n");
  equal(await client.set("node", "41", { expiration: { type: "EX", value: 1000 } }), "OK");
  equal(await client.incr("node"), 42);
  ok((await client.ttl("node")) > 500);
  equal(await client.expire("node", 500), 1);
  equal(await client.multi().incr("node").get("none").exec(), [43, null]);
  const pipeline = client.multi();
  for (let i = 0; i < LONG; i++) pipeline.get("node");
  equal(await pipeline.execAsPipeline(), Array(LONG).fill("43"));
  equal(await client.set("node", "x", { expiration: { type: "PX", value: 1e6 } }), "OK");
  await rejects(client.incr("node"), /not an integer/);
  equal(await client.del(["node", "none"]), 1);

  const subscriber = await client.duplicate().on("reconnecting", reconnected).connect();
  const inbox = new EventEmitter();
  const heard = once(inbox, "message");
  await subscriber.subscribe("node", (text, channel) => inbox.emit("message", channel, text));
  equal(await client.publish("node", "hello"), 1);
  equal(await heard, ["node", "hello"]);
  equal(await subscriber.ping(), "PONG");
  await subscriber.unsubscribe();
  equal(await client.publish("node", "hello"), 0);
  await subscriber.close();
  equal(await client.quit(), "OK");
}

async function useIoredis() {
  const client = new Redis(address).on("reconnecting", reconnected);
  equal(await client.ping(), "PONG");
  equal(await client.echo("é\r\n"), "é\r\n");
  equal(await client.set("io", "41", "EX", 1000), "OK");
  equal(await client.incr("io"), 42);
  ok((await client.ttl("io")) > 500);
  equal(await client.expire("io", 500), 1);
  equal((await client.multi().incr("io").get("none").exec())?.flat(), [null, 43, null, null]);
  const pipeline = client.pipeline();
  for (let i = 0; i < LONG; i++) pipeline.get("io");
  equal(await pipeline.exec(), Array(LONG).fill([null, "43"]));
  equal(await client.set("io", "x", "PX", 1e6), "OK");
  await rejects(client.incr("io"), /not an integer/);
  equal(await client.del("io", "none"), 1);

  const subscriber = client.duplicate().on("reconnecting", reconnected);
  const heard = once(subscriber, "message");
  equal(await subscriber.subscribe("io"), 1);
  equal(await client.publish("io", "hello"), 1);
  equal(await heard, ["io", "hello"]);
  equal(await subscriber.ping(), "PONG");
  equal(await subscriber.unsubscribe(), 0);
  equal(await client.publish("io", "hello"), 0);
  equal(await subscriber.quit(), "OK");
  equal(await client.quit(), "OK");
}

await useNodeRedis();
await useIoredis();
