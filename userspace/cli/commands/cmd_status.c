// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <time.h>
#include <unistd.h>

#include "commands.h"
#include "cli/store/store.h"
#include "cli/output/report.h"

#define NS_PER_SECOND 1000000000

static bool watch;
static uint64_t interval;
static struct optional_u64 rounds;

static const char *option_interval(const char *text, void *target)
{
	const uint64_t *ns = target;
	const char *why = parse_duration(text_of(text), target);

	if (!why && (isdigit((unsigned char)text[strlen(text) - 1]) || *ns < 1000000))
		return "is not a duration of at least 1ms with its unit, such as 2s";
	return why;
}

static const struct option_spec options[] = {
	{ "watch", NULL, "report again and again", option_flag, &watch },
	{ "interval", "TIME", "with --watch: how often (default 1s)", option_interval, &interval },
	{ "count", "N", "with --watch: stop after this many reports", option_u64, &rounds },
	JSON_OPTION,
	{},
};

/* NULL for a mode that only a later module has. */
static const char *plain_reads_name(uint32_t mode)
{
	if (mode > GRAFITE_PLAIN_READS_ON)
		return NULL;
	return plain_reads_names[mode];
}

static const char *log_state_name(uint32_t state)
{
	static const char *const names[] = {
		"none", "ok", "damaged", "lost", "failing", "detached"
	};

	return state < ARRAY_SIZE(names) ? names[state] : NULL;
}

/* @room is the free bytes in all and in the largest piece, or NULL. */
static enum status print_info(struct table *table, const char *name,
			      const struct grafite_info *info, const uint64_t *room)
{
	const struct cell cells[] = {
		cell_text("name", name),
		cell_size("size", info->device_size),
		cell_count("block_size", info->block_size),
		cell_count("backing_offset", info->backing_offset),
		cell_size("backing_size", info->backing_size),
		cell_count("keyspaces", info->nr_keyspaces),
		cell_count("extents", info->nr_extents),
		cell_count("stale", info->nr_stale),
		cell_count("staged", info->nr_staged),
		cell_size("memory", info->memory),
		cell_size("max_memory", info->max_memory),
		cell_count("queries", info->queries),
		cell_count("ruled_out_by_bounds", info->ruled_out_by_bounds),
		cell_count("ruled_out_by_filter", info->ruled_out_by_filter),
		cell_count("passed", info->passed),
		cell_size("bytes_read", info->bytes_read),
		cell_text("plain_reads", plain_reads_name(info->plain_reads)),
		cell_size("occupancy_size", info->occupancy_size),
		cell_count("occupancy_resolution", info->occupancy_resolution),
		cell_size("plain_bytes", info->plain_bytes),
		cell_size("plain_bytes_skipped", info->plain_bytes_skipped),
		cell_count("plain_holes", info->plain_holes),
		cell_count("max_keyspaces", info->max_keyspaces),
		cell_count("max_extents", info->max_extents),
		cell_count("interface_version", info->interface_version),
		cell_count("image_version", info->image_version),
		cell_count("holds", info->nr_holds),
		cell_if(info->max_user_memory, cell_size("max_user_memory", info->max_user_memory)),
		cell_text("log", log_state_name(info->log_state)),
		cell_if(info->log_state, cell_size("log_used", info->log_used)),
		cell_if(info->log_state, cell_size("log_size", info->log_size)),
		cell_if(info->log_state, cell_size("log_live", info->log_live)),
		cell_if(info->log_state, cell_size("max_log_live", info->max_log_live)),
		cell_count("damaged", info->nr_damaged),
		cell_if(info->user_memory, cell_size("user_memory", info->user_memory)),
		cell_if(room, cell_size("free", room ? room[0] : 0)),
		cell_if(room, cell_size("largest_free", room ? room[1] : 0)),
	};

	return table_add(table, cells, ARRAY_SIZE(cells));
}

/* The device is open only for this moment, so that a watch does not keep it from closing. */
static int print_device(void *table, const char *name)
{
	struct store store = {};
	struct grafite_info info = { .size = sizeof(info) };
	enum status status = store_open(&store, name, 0);
	uint64_t room[2];
	bool has_room;

	if (!status && !grafite_store_device(store.handle))
		status = fail(
			STATUS_DEVICE,
			"%s: is a directory that does without the module: see 'grafitectl keyspaces'",
			name);
	if (!status)
		status = checked_call(name, grafite_device_info(grafite_store_device(store.handle),
								&info));
	has_room = !status && info.log_state && !grafite_store_is_directory(store.handle);
	if (has_room)
		status = checked(grafite_store_room(store.handle, &room[0], &room[1]));
	store_close(&store);
	if (!status)
		status = print_info(table, name, &info, has_room ? room : NULL);
	return status;
}

static enum status print_devices(const char *name)
{
	struct table table = { .name = "devices", .as_records = true };
	const int ret = name ? print_device(&table, name) :
			       grafite_each_device(print_device, &table);
	enum status status = ret < 0 ? checked(ret) : (enum status)ret;

	if (!status && !table.rows && !report_json)
		note("there are no grafite devices: make one with 'grafitectl open'");
	status = table_end(&table, status, NULL, 0);
	if (!status)
		status = report_flush();
	return status;
}

static enum status watch_devices(const char *name)
{
	const uint64_t ns = interval ?: NS_PER_SECOND;
	const struct timespec pause = { (time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND) };

	for (uint64_t round = 1;; round++) {
		enum status status;

		if (!report_json && isatty(STDOUT_FILENO))
			fputs("\033[H\033[2J", stdout);
		else if (!report_json && round > 1)
			putchar('\n');
		status = print_devices(name);
		if (status || round == rounds.value)
			return status;
		nanosleep(&pause, NULL);
	}
}

static enum status run(char **operands)
{
	if (!watch && (interval || rounds.given))
		return fail_usage("--interval and --count go with --watch");
	if (rounds.given && !rounds.value)
		return fail_usage("--count takes a number from 1");
	if (watch)
		return watch_devices(operands[0]);
	return print_devices(operands[0]);
}

const struct command cmd_status = {
	.name = "status",
	.summary = "show the counters of one device, or of all",
	.usage = "[STORE] [--watch [--interval TIME] [--count N]] [--json]",
	.details =
		"Shows a device's extents, memory, counters, log and free room. With no STORE,\n"
		"which needs root, it shows every grafite device. With --watch and --json, each\n"
		"report is one line.",
	.example = "status store --watch --count 2",
	.options = options,
	.max_operands = 1,
	.run = run,
};
