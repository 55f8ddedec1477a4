/* Starting and ending the threads that become workers. One thread at a time may call these. */
#ifndef NDS_TEAM_H
#define NDS_TEAM_H

#include <stdbool.h>
#include <stddef.h>

/* Whether so many more threads, and a few to spare, can be had. `stack_bytes` is 0 for the default.
 */
bool nds_can_start_threads(int count, size_t stack_bytes);

/* Adds threads until the team has `size`. Each runs `serve` with its own number, counted from 0.
 * Returns the new size, which is less than asked if the system is short of threads or memory. */
int nds_grow_team(int size, void (*serve)(int number));

/* Whether the team should end, so that this thread can start a better one. */
bool nds_team_needs_replacing(void);

/* Waits until every `serve` has returned. The team is then empty. */
void nds_join_team(void);

#endif
