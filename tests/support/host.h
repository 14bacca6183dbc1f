/* What a host does around the library: calls in flight, other processes, and files.
 * These only ever fail a test and never record a pass, so threads and children may use them. */
#ifndef TESTS_HOST_H
#define TESTS_HOST_H

#include <sys/types.h>

#include "support/client.h"

#define STORE "store.db"
#define require(condition) ((condition) ? (void)0 : ck_abort_msg("not true: %s", #condition))

mempin_client *open_store(void);
void close_client(mempin_client *client);

uint64_t submit(mempin_queue *queue, mempin_client *client, const char *request);
uint64_t submit_write(mempin_queue *queue, mempin_client *client, const char *text, int number);

/* Waits for the next event. Gives its error code, or "result", or "progress". */
const char *next_outcome(mempin_queue *queue, uint64_t *id);

/* Writes the memory "TEXT NUMBER". */
void write_numbered(mempin_client *client, const char *text, int number);
int count_memories(mempin_client *client);
void require_intact(mempin_client *client);
const char *failure_of_write(mempin_client *client);

/* A file for `import`, of distinct memories. */
void make_records(const char *path, int count);

/* fork(), with a child that dies when the test does. */
pid_t fork_child(void);
void join_child(pid_t child);
void kill_child(pid_t child);

/* Another process that has run `sql` on the file with SQLite, and stays connected until killed. */
pid_t hold_with_sql(const char *path, const char *sql);

/* The same, but it closes the file and is gone. */
void run_sql(const char *path, const char *sql);

/* Entries of a folder such as /proc/self/fd, without . and .. */
int count_entries(const char *folder);
bool exists(const char *path);

/* The caller frees it. Empty if there is no such file. */
mp_buf read_bytes(const char *path);
void write_bytes(const char *path, const void *data, size_t size);

/* The bytes of all the store's files, for the caller to free, and whether a word is among them. */
mp_buf read_store(void);
bool store_holds(const char *word);

/* A number below `bound`, from a sequence that depends only on the seed. */
int draw(uint64_t *seed, int bound);

#endif
