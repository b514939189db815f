// SPDX-License-Identifier: MIT
/*
 * Usage, in an empty folder: model directory|ext4|module|device FIRST-SEED ROUNDS
 *
 * Each round has a new store and the next seed.
 */
#include <signal.h>
#include <stdarg.h>

#include "model.h"
#include "rng.h"

#define STEPS_PER_ROUND 50
#define STEP_SECONDS 200

static uint64_t seed, state;
static int notes;
static pid_t main_process;
static struct model backup;
static bool has_backup;

uint32_t below(uint32_t limit)
{
	return rng_below(&state, limit);
}

void say(const char *format, ...)
{
	va_list values;

	va_start(values, format);
	vdprintf(notes, format, values);
	va_end(values);
	dprintf(notes, "\n");
}

void die(const char *format, ...)
{
	va_list values;

	va_start(values, format);
	vdprintf(notes, format, values);
	va_end(values);
	say("\nThat was with SEED=%" PRIu64 ".", seed);
	if (getpid() == main_process)
		execlp("sh", "sh", "-c", "cat steps; exit 1", NULL);
	abort();
}

static void time_out(int signal __attribute__((unused)))
{
	die("a step does not end");
}

static uint32_t applied(const struct command *command, uint32_t set)
{
	return (set & ~command->drops) | command->adds;
}

/* Takes the outcome into the model, and gives the set that a killed client may have left too. */
static uint32_t conclude(struct client *client, const struct model *before)
{
	const struct command *command = client->command;

	if (client->state == KILLED)
		return applied(command, model.stored);
	if (command->verb == READ && !agrees(client, &model) && !agrees(client, before))
		die("a read has given neither the rows before nor those after");
	/* The tool's verify also fails for a file that has changed since it was added. */
	if (client->state == FAILED && command->verb != READ &&
	    !(command->verb == VERIFY && command->way == TOOL && place != DEVICE))
		die("a command has failed, with no damage done");
	return model.stored = applied(command, model.stored);
}

static void check_after(const struct command *command, uint32_t other)
{
	check(other);
	/* Only the store knows the name of a file that it has written. */
	if (command->puts_bytes)
		locate(command->adds & model.stored);
}

static void run_command(bool is_killed, bool loses_power)
{
	struct command command;
	struct client client;

	plan(&command, !is_killed);
	if (loses_power)
		flush_files();
	start(&client, &command, is_killed);
	if (!is_killed)
		finish(&client, false);
	if (loses_power)
		save(POWER_CUT);
	if (is_killed)
		finish(&client, true);
	if (loses_power) {
		say("power cut");
		restore(POWER_CUT, DATA | AREA);
	}
	check_after(&command, conclude(&client, &model));
}

static void plain_command(void)
{
	run_command(false, false);
}

static void killed_command(void)
{
	run_command(true, false);
}

static void crash(void)
{
	const int run = place == DEVICE || !one_in(4) ? -1 : pick(visible(&model));

	if (run < 0) {
		run_command(one_in(2), true);
		return;
	}
	check_filters_are_used();
	flush_files();
	overwrite(run);
	save(POWER_CUT);
	say("power cut");
	restore(POWER_CUT, DATA);
	check(model.stored);
}

/* The first client pauses, the second or a writer of files goes ahead, and the first goes on. */
static void two_clients(void)
{
	const bool is_writer = place != DEVICE && one_in(2);
	struct command first, second = {};
	struct client paused, other;
	struct model before;

	if (!(model.stored & EXISTS))
		return;
	if (one_in(2))
		plan_read(&first, choose_way(false));
	else
		plan(&first, false);
	if (!is_writer && first.verb != DROP_ALL)
		do
			plan(&second, false);
		while (second.verb == DROP_ALL && first.verb != READ);
	else
		plan_read(&second, LIBRARY);
	before = model;
	start(&paused, &first, true);
	if (is_writer)
		change_a_file();
	start(&other, &second, false);
	let_run(&other);
	finish(&paused, one_in(4) && second.verb != READ);
	finish(&other, false);
	/* A reader is judged last, when the model has the other client's change. */
	if (second.verb == READ) {
		struct model between = model;

		conclude(&paused, &before);
		check_after(&first, conclude(&other, &between));
		return;
	}
	conclude(&other, &before);
	check_after(&first, conclude(&paused, &before));
	if (second.puts_bytes)
		locate(second.adds);
}

/* While a reader pauses, runs are dropped and others take their room. */
static void slow_read(void)
{
	struct command read;
	struct client reader;
	struct model states[4] = { model };

	plan_read(&read, choose_way(false));
	start(&reader, &read, true);
	for (size_t i = 1; i < ARRAY_SIZE(states); i++) {
		reserved = 0;
		plain_command();
		states[i] = model;
	}
	finish(&reader, false);
	for (size_t i = 0; i < ARRAY_SIZE(states); i++)
		if (agrees(&reader, &states[i]))
			return;
	die("a slow read has given the rows of no moment");
}

static void change_files(void)
{
	do
		change_a_file();
	while (one_in(2));
	check(model.stored);
}

static void reopen(void)
{
	say("reopen");
	detach();
	attach();
	check(model.stored);
}

static void back_up_or_restore(void)
{
	if (has_backup && one_in(2)) {
		say("restore the backup");
		restore(BACKUP, DATA | AREA);
		model = backup;
	} else {
		say("make a backup");
		save(BACKUP);
		backup = model;
		has_backup = true;
	}
	check(model.stored);
}

static void do_damage(void)
{
	if (model.stored & EXISTS)
		damage(has_backup ? &backup : NULL);
}

static void repair_all(void)
{
	if (model.stored & EXISTS)
		check_filters_are_used();
}

static struct step {
	const char *name;
	void (*take)(void);
	uint32_t weights[DEVICE + 1];
	uint32_t count;
} steps[] = {
	{ "commands", plain_command, { 8, 8, 8, 8 }, 0 },
	{ "kills", killed_command, { 6, 4, 6, 6 }, 0 },
	{ "pairs of clients", two_clients, { 8, 4, 8, 6 }, 0 },
	{ "changes of files", change_files, { 10, 8, 10, 0 }, 0 },
	{ "renames", rename_added, { 1, 1, 1, 0 }, 0 },
	{ "slow reads", slow_read, { 0, 0, 0, 2 }, 0 },
	{ "damages", do_damage, { 3, 2, 3, 3 }, 0 },
	{ "power cuts", crash, { 0, 10, 3, 3 }, 0 },
	{ "reopens", reopen, { 1, 1, 1, 1 }, 0 },
	{ "backups and restores", back_up_or_restore, { 2, 2, 2, 2 }, 0 },
	{ "repairs", repair_all, { 2, 2, 2, 1 }, 0 },
};

static void take_a_step(void)
{
	struct step *step;

	do
		step = &steps[below(ARRAY_SIZE(steps))];
	while (below(10) >= step->weights[place]);
	reserved = 0;
	alarm(STEP_SECONDS);
	say("-- %s", step->name);
	step->take();
	step->count++;
}

static void play_a_round(void)
{
	state = seed;
	model = (struct model){};
	reserved = 0;
	has_backup = false;
	must(!ftruncate(notes, 0));
	make_store();
	if (place != DEVICE)
		change_a_file();
	if (place != DEVICE && one_in(3)) {
		write_old_records();
		run_command(true, place != DIRECTORY && one_in(2));
	}
	for (int i = 0; i < STEPS_PER_ROUND; i++)
		take_a_step();
	detach();
}

int main(int argc, char **argv)
{
	static const char *const places[] = { "directory", "ext4", "module", "device" };

	while (argc == 4 && place <= DEVICE && strcmp(argv[1], places[place]) != 0)
		place++;
	if (argc != 4 || place > DEVICE) {
		fputs("usage: model directory|ext4|module|device FIRST-SEED ROUNDS\n", stderr);
		return 2;
	}
	main_process = getpid();
	notes = open("steps", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
	signal(SIGALRM, time_out);
	umask(022);
	must(!chmod(".", 0755));
	seed = strtoull(argv[2], NULL, 10);
	for (uint64_t rounds = strtoull(argv[3], NULL, 10); rounds; rounds--, seed++)
		play_a_round();
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		printf("%s%" PRIu32 " %s", i ? ", " : "", steps[i].count, steps[i].name);
	puts("");
	return 0;
}
