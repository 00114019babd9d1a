/* What the suite asks of a machine. If this fails, the fault is no student's. */
#include "support/client.h"
#include "support/test.h"

#include <netinet/in.h>
#include <sys/socket.h>

Test(machine, has_loopback, FROM(1, .did = "connected to a loopback listener")) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    check(bind(listener, (struct sockaddr *)&address, size) == 0, "bind works", "a failure");
    check(listen(listener, 1) == 0, "listen works", "a failure");
    getsockname(listener, (struct sockaddr *)&address, &size);
    client_connect_port(ntohs(address.sin_port));
}
