#include "channel.h"

#include <unistd.h>

#include "event_loop.h"

bool channel_set_events(struct channel *channel, unsigned events) {
    if (channel->state != CHANNEL_NEW && events == channel->events)
        return true;
    return event_loop_update_channel(channel->loop, channel, events);
}

int channel_detach(struct channel *channel) {
    int fd = channel->fd;
    event_loop_remove_channel(channel->loop, channel);
    channel->fd = -1;
    channel->revents = 0; /* ends a dispatch that is under way */
    return fd;
}

void channel_close(struct channel *channel, task_fn release) {
    if (channel->fd < 0)
        return;
    close(channel_detach(channel));
    if (release != NULL)
        event_loop_defer(channel->loop, &channel->release, release, channel->owner);
}

static void call(const struct channel *channel, task_fn handler) {
    if (handler != NULL)
        event_loop_call(channel->loop, channel->handlers->name, handler, channel->owner);
}

/* Whether the error or the hang-up that came has a handler of its own. */
static bool end_has_handler(const struct channel *channel) {
    return ((channel->revents & EVENT_ERROR) && channel->handlers->on_error != NULL) ||
           ((channel->revents & EVENT_HANGUP) && channel->handlers->on_close != NULL);
}

void channel_dispatch(struct channel *channel) {
    /* A pipe reports its end as a hang-up or an error alone, on every wait until someone acts. */
    if ((channel->revents & (EVENT_ERROR | EVENT_HANGUP)) && !end_has_handler(channel))
        channel->revents |= channel->events;
    /* Each test reads the channel again, since the handler before it may have changed or closed
     * it. */
    if (channel->revents & channel->events & EVENT_READ)
        call(channel, channel->handlers->on_read);
    if (channel->revents & channel->events & EVENT_WRITE)
        call(channel, channel->handlers->on_write);
    if (channel->revents & EVENT_ERROR)
        call(channel, channel->handlers->on_error);
    /* While there is input, the reader goes on, and meets the end after the last byte. */
    if ((channel->revents & EVENT_HANGUP) && !(channel->revents & EVENT_READ))
        call(channel, channel->handlers->on_close);
}
