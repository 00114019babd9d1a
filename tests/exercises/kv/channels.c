/* Stage 7: publish and subscribe. */
#include "resp.h"

Test(kv07_channels, reach_their_subscribers_only,
     KV(.did = "published on two channels, with two subscribers and one")) {
    const int publisher = client_connect(server);
    const int both = client_connect(server), one = client_connect(server);
    ask(publisher, "PUBLISH news early", ":0\r\n");
    subscribe(both, "news", 1);
    subscribe(both, "sport", 2);
    subscribe(one, "news", 1);
    ask(publisher, "PUBLISH sport goal", ":1\r\n");
    send_words(publisher, "PUBLISH news", BYTES("a\0\r\n"));
    expect(publisher, ":2\r\n");
    expect_message(both, "sport", BYTES("goal"));
    expect_message(both, "news", BYTES("a\0\r\n"));
    expect_message(one, "news", BYTES("a\0\r\n"));
    ask(publisher, "GET news", "$-1\r\n");
}

Test(kv07_channels, count_a_subscription_once,
     KV(.did = "sent SUBSCRIBE a b a, and published on each")) {
    const int publisher = client_connect(server), subscriber = client_connect(server);
    ask(subscriber, "SUBSCRIBE a b a",
        "*3\r\n$9\r\nsubscribe\r\n$1\r\na\r\n:1\r\n*3\r\n$9\r\nsubscribe\r\n$1\r\nb\r\n:2\r\n"
        "*3\r\n$9\r\nsubscribe\r\n$1\r\na\r\n:2\r\n");
    ask(publisher, "PUBLISH a 1", ":1\r\n");
    ask(publisher, "PUBLISH b 2", ":1\r\n");
    expect_message(subscriber, "a", BYTES("1"));
    expect_message(subscriber, "b", BYTES("2"));
}

Test(kv07_channels, leave_a_subscriber_few_commands,
     KV(.did = "sent SET, PUBLISH and PING after SUBSCRIBE")) {
    ask(client, "SUBSCRIBE", "-ERR wrong number of arguments");
    subscribe(client, "news", 1);
    ask(client, "SET a 1", "-ERR Can't execute");
    ask(client, "PUBLISH news 1", "-ERR Can't execute");
    ask(client, "PING", "*2\r\n$4\r\npong\r\n$0\r\n\r\n");
    ask(client, "PING hi", "*2\r\n$4\r\npong\r\n$2\r\nhi\r\n");
}

Test(kv07_channels, forget_those_who_leave,
     KV(.did = "published while subscribers closed or reset, and new ones came")) {
    const int publisher = client_connect(server);
    for (int round = 0; round < 3; round++) {
        const int polite = client_connect(server), rude = client_connect(server);
        subscribe(polite, "news", 1);
        subscribe(polite, "sport", 2);
        subscribe(rude, "news", 1);
        client_reset(rude);
        check_eventually(ask_number(publisher, "PUBLISH news 1") == 1, "one subscriber is left",
                         "another count");
        close(polite);
        check_eventually(ask_number(publisher, "PUBLISH sport 1") == 0, "none is left",
                         "another count");
        ask(publisher, "PUBLISH news 1", ":0\r\n");
    }
}
