#include "core/browser/descriptors.h"

#include <stdalign.h>
#include <string.h>
#include <sys/socket.h>

/* A message of one byte, with room for the descriptors. */
struct parcel {
    char byte;
    struct iovec data;
    struct msghdr message;
    alignas(struct cmsghdr) char control[CMSG_SPACE(MOST_DESCRIPTORS_PASSED * sizeof(int))];
};

static void wrap(struct parcel *parcel, size_t count)
{
    *parcel = (struct parcel){.data = {&parcel->byte, 1}};
    parcel->message = (struct msghdr){.msg_iov = &parcel->data,
                                      .msg_iovlen = 1,
                                      .msg_control = parcel->control,
                                      .msg_controllen = CMSG_SPACE(count * sizeof(int))};
}

bool descriptors_send(int socket, const int *fds, size_t count)
{
    struct parcel parcel;

    wrap(&parcel, count);

    struct cmsghdr *header = (struct cmsghdr *)(void *)parcel.control;

    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(count * sizeof(int));
    memcpy(CMSG_DATA(header), fds, count * sizeof(int));
    return sendmsg(socket, &parcel.message, MSG_NOSIGNAL) == 1;
}

bool descriptors_receive(int socket, int *fds, size_t count)
{
    struct parcel parcel;

    wrap(&parcel, count);
    if (recvmsg(socket, &parcel.message, MSG_CMSG_CLOEXEC) != 1)
        return false;

    struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);

    if (!header || header->cmsg_type != SCM_RIGHTS ||
        header->cmsg_len != CMSG_LEN(count * sizeof(int)))
        return false;
    memcpy(fds, CMSG_DATA(header), count * sizeof(int));
    return true;
}
