#include "fcgi/records.h"

#include <fastcgi.h>
#include <stdbool.h>
#include <sys/uio.h>

static FCGI_Header header_for(const FCGX_Request *fcgi, unsigned char type, size_t length)
{
    return (FCGI_Header){
        .version = FCGI_VERSION_1,
        .type = type,
        .requestIdB1 = (unsigned char)(fcgi->requestId >> 8),
        .requestIdB0 = (unsigned char)fcgi->requestId,
        .contentLengthB1 = (unsigned char)(length >> 8),
        .contentLengthB0 = (unsigned char)length,
    };
}

static struct iovec take(struct bytes *from, size_t most)
{
    struct iovec taken = {(void *)from->data, from->length < most ? from->length : most};

    if (taken.iov_len)
        *from = (struct bytes){from->data + taken.iov_len, from->length - taken.iov_len};
    return taken;
}

void records_send(const FCGX_Request *fcgi, struct bytes head, struct bytes body)
{
    struct {
        FCGI_Header end_of_output;
        FCGI_EndRequestRecord end_of_request;
    } ending = {header_for(fcgi, FCGI_STDOUT, 0),
                {header_for(fcgi, FCGI_END_REQUEST, sizeof(FCGI_EndRequestBody)),
                 {.protocolStatus = FCGI_REQUEST_COMPLETE}}};

    for (bool last = false; !last;) {
        struct iovec first = take(&head, FCGI_MAX_LENGTH);
        struct iovec second = take(&body, FCGI_MAX_LENGTH - first.iov_len);
        size_t length = first.iov_len + second.iov_len;
        FCGI_Header header = header_for(fcgi, FCGI_STDOUT, length);

        last = !head.length && !body.length;

        struct iovec parts[] = {
            {&header, sizeof(header)}, first, second, {&ending, last ? sizeof(ending) : 0}};

        /* The socket blocks and signals do not reach us, so a short write means the server left. */
        if (writev(fcgi->ipcFd, parts, 4) < (ssize_t)(sizeof(header) + length))
            return;
    }
}
