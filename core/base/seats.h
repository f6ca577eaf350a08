/* Numbered seats that processes take, to count each other or to keep each other out. A seat is a
 * locked byte of a file, so it is freed when its descriptor closes, however its process ends. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Opens the file, making it if need be, for its owner and group. Returns a descriptor, or -1, in
 * which no seat can be taken and none is seen taken. */
int seats_open(const char *path);

/* False if the seat is taken through another descriptor. */
bool seat_take(int seats, int64_t seat);
void seat_leave(int seats, int64_t seat);

/* Takes the first free one of `count` seats from `first`. Returns it, or -1. */
int64_t seat_take_any(int seats, int64_t first, int64_t count);

/* How many of `count` seats from `first` are taken through other descriptors. `seats` may be open
 * for reading only. */
int64_t seats_taken(int seats, int64_t first, int64_t count);
