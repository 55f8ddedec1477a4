/* Starting and ending the threads that become workers. One thread at a time may call these. */
#ifndef NDS_TEAM_H
#define NDS_TEAM_H

/* Runs serve(0), serve(1) and so on, each on its own thread. Returns how many, which is less than
 * `wanted` if the system is short of threads or memory. */
int nds_start_team(int wanted, void (*serve)(int number));

/* Waits until every `serve` has returned. */
void nds_join_team(void);

#endif
