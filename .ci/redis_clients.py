"""Usage: python3 redis_clients.py PORT. Uses redis-py, with default options, on a server on loopback."""
import sys
import unittest

import redis

LONG = 200_000
VALUE = bytes(range(256))
test = unittest.TestCase()
equal = test.assertEqual

client = redis.Redis(host="127.0.0.1", port=int(sys.argv[1]))
equal(client.ping(), True)
equal(client.echo(VALUE), VALUE)
equal(client.set("py", 41, ex=1000), True)
equal(client.incr("py"), 42)
test.assertGreater(client.ttl("py"), 500)
equal(client.expire("py", 500), True)
equal(client.pipeline().incr("py").get("none").execute(), [43, None])
equal(client.set("py", VALUE, px=1_000_000), True)
for transaction in True, False:
    pipeline = client.pipeline(transaction=transaction)
    for _ in range(LONG):
        pipeline.get("py")
    equal(pipeline.execute().count(VALUE), LONG)
test.assertRaisesRegex(redis.ResponseError, "not an integer", client.incr, "py")
equal(client.delete("py", "none"), 1)

subscriber = client.pubsub()


def expect(kind: str, data: object) -> None:
    message = subscriber.get_message(timeout=60)
    equal((message["type"], message["data"]), (kind, data))


subscriber.subscribe("py")
expect("subscribe", 1)
equal(client.publish("py", VALUE), 1)
expect("message", VALUE)
subscriber.ping()
expect("pong", b"")
subscriber.unsubscribe()
expect("unsubscribe", 0)
subscriber.close()
equal(client.quit(), True)
