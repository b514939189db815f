/* SPDX-License-Identifier: MIT */
/*
 * Tests a store against a model, by random steps. The model is a few lists of rows, and a set
 * that says which of them the store has. A comment below names each file.
 */
#ifndef MODEL_H
#define MODEL_H

#include <errno.h>
#include <fcntl.h>
#include <grafite.h>
#include <grafite/store.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/array.h"

/* main.c: the steps */

uint32_t below(uint32_t limit);
#define one_in(odds) (!below(odds))

/* Notes a step. A failure prints the seed and the notes. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void die(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));
#define must(condition) ((condition) ? (void)0 : die("%s:%d: %m", __FILE__, __LINE__))
#define succeed(call) ((call) ? die("%s", grafite_last_error()) : (void)0)

/* rows.c: the model */

#define NR_RUNS 20
#define MAX_ROWS 48
/* A row is a key and a serial number, in text of one size, and here in one number. */
#define ROW_SIZE 16
#define SERIALS 1000000
#define MAX_TEXT (NR_RUNS * MAX_ROWS * ROW_SIZE)
#define MAX_RANGES (2 * NR_RUNS + 1)
#define MAX_ANSWER (4 * NR_RUNS * MAX_ROWS)

/* A set has a bit for each run, and these two. With the pattern, the store has all logs. */
#define BIT(run) (UINT32_C(1) << (run))
#define RUNS (BIT(NR_RUNS) - 1)
#define EXISTS BIT(NR_RUNS)
#define PATTERN BIT(NR_RUNS + 1)
#define gf_for_each_run(run, set)               \
	for (int run = 0; run < NR_RUNS; run++) \
		if ((set)&BIT(run))

/* On a device, several that were compacted have one id. */
struct run {
	char name[64];
	char link[72];
	uint64_t rows[MAX_ROWS];
	uint32_t nr_rows;
	bool is_gzip;
	bool is_private;
	uint64_t id;
	uint64_t offset;
};

extern struct model {
	struct run runs[NR_RUNS];
	uint32_t stored;
	uint32_t logs;
} model;

/* The runs that a step under way has taken, so that the other client leaves them alone. */
extern uint32_t reserved;

uint32_t visible(const struct model *state);
/* One of the set that is not reserved, or -1. */
int pick(uint32_t set);
/* Gives a free run new rows, a name and a file, and reserves it; or -1. */
int new_run(const char *suffix);
uint64_t new_row(void);
size_t spell_rows(const uint64_t *rows, size_t count, char *text);
/* Takes gzip too. Gives the number of rows. */
size_t parse_rows(const void *bytes, size_t size, uint64_t *rows);

/* files.c: what other programs do to a directory's files */

const char *path_of(const char *name);
void write_run(const struct run *run);
void remove_files(struct run *run);
void change_a_file(void);
void rename_added(void);
bool overwrite(int index);
void close_writer(void);

/* place.c: where the store is */

extern enum place { DIRECTORY, EXT4, MODULE, DEVICE } place;
extern const char *store_path;
extern bool has_own_area;

enum disks { DATA = 1, AREA = 2 };
enum copy { BACKUP, POWER_CUT };

void shell(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The handle that stays open from step to step, as a daemon's does. */
struct grafite_store *kept_store(void);
void close_kept_store(void);
void make_store(void);
void attach(void);
void detach(void);
void flush_files(void);
void save(enum copy copy);
void restore(enum copy copy, enum disks which);

/* commands.c: what a client does */

enum verb { READ, ADD, DROP, DROP_ALL, COMPACT, SYNC, REPAIR, VERIFY, NR_VERBS };
enum way { TOOL, LIBRARY, EMBEDDED, STRANGER, TRANSACTION, KEPT };

/* It turns the set into (set & ~drops) | adds. */
struct command {
	enum verb verb;
	enum way way;
	uint32_t adds;
	uint32_t drops;
	uint64_t ids[NR_RUNS];
	uint32_t nr_ids;
	bool puts_bytes;
	struct grafite_range ranges[MAX_RANGES];
	size_t nr_ranges;
};

enum way choose_way(bool is_alone);
void plan(struct command *command, bool is_alone);
/* Finds where the store has these runs: their ids, offsets and names. */
void locate(uint32_t set);
void spell_command(const struct command *command, FILE *words);

/* library.c: the same through the library */

struct grafite_filter *filter_of(const void *bytes, size_t size);
int call_library(const struct command *command, struct grafite_store *store, FILE *out);

/* client.c: a client's process */

struct client {
	const struct command *command;
	pid_t pid;
	FILE *out;
	FILE *errors;
	enum { RUNNING, SUCCEEDED, FAILED, KILLED, BROKEN } state;
	char said[2048];
	uint64_t rows[MAX_ANSWER];
	size_t nr_rows;
};

/* With @pauses, it returns when the client is at a random system call, or has ended. */
void start(struct client *client, const struct command *command, bool pauses);
/* Waits until it has ended, or waits for a lock. */
void let_run(struct client *client);
void finish(struct client *client, bool kills);
/* All of it, for a command that has to succeed. */
void perform(const struct command *command);

/* check.c: reading, and comparing */

void plan_read(struct command *read, enum way way);
/* Whether the client, which has ended, has read what a store in this state holds. */
bool agrees(struct client *reader, const struct model *state);
/* The store has the model's set or @other, which is then the model's. */
void check(uint32_t other);
/* Likewise, but an error is let pass: gives its message, or NULL. */
const char *try_check(uint32_t other, bool may_look_only);
void check_filters_are_used(void);

/* damage.c: faults, and the advice that mends them */

void damage(const struct model *backup);
void write_old_records(void);

#endif
