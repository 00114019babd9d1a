#include "unit.h"

#include "address.h"

Test(address, reads_and_writes_ipv4,
     ONCE(1, .did = "parsed 127.0.0.1 with port 7000, and formatted it")) {
    struct address address;
    expect(address_parse(&address, "127.0.0.1", 7000));
    expect_equal(address.any.sa_family, AF_INET);
    expect_equal(ntohl(address.v4.sin_addr.s_addr), INADDR_LOOPBACK);
    expect_equal(ntohs(address.v4.sin_port), 7000);
    expect_equal(address_port(&address), 7000);
    expect_text(address_format(&address).text, "127.0.0.1:7000");
}

Test(address, reads_and_writes_ipv6,
     ONCE(1, .did = "parsed a short and a long IPv6 address, and formatted them")) {
    struct address address;
    expect(address_parse(&address, "::1", 1));
    expect_equal(address.any.sa_family, AF_INET6);
    expect(IN6_IS_ADDR_LOOPBACK(&address.v6.sin6_addr) && ntohs(address.v6.sin6_port) == 1);
    expect_equal(address_port(&address), 1);
    expect_text(address_format(&address).text, "[::1]:1");
    expect(address_parse(&address, "2001:db8:1111:2222:3333:4444:5555:6666", 65535));
    expect_text(address_format(&address).text, "[2001:db8:1111:2222:3333:4444:5555:6666]:65535");
}

Test(address, refuses_what_is_not_numeric,
     ONCE(1, .did = "parsed a name and some malformed addresses")) {
    const char *const hosts[] = {"localhost", "",  "256.0.0.1",    "1.2.3.4.5", "0",
                                 "127.1",     "*", "127.0.0.1:80", ":::1"};
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        struct address address;
        errno = 0;
        check(!address_parse(&address, hosts[i], 80), "\"%s\" is refused", "success", hosts[i]);
        expect_equal(errno, EINVAL);
    }
}
