// SPDX-License-Identifier: MIT
#include "map-file.h"

#include <errno.h>
#include <inttypes.h>
#include <json-c/json.h>
#include <sys/param.h>
#include <unistd.h>

#include "input.h"
#include "cli/common/progress.h"

#define TASK "reading the map"
#define NBD_STATE_ZERO 2

struct map {
	struct input input;
	struct position position;
	struct occupancy *occupancy;
	uint64_t backing_size;
	uint32_t block_size;
	uint64_t covered;
};

struct entry {
	uint64_t start;
	uint64_t length;
	bool zero;
};

static bool fits(const struct map *map, uint64_t size)
{
	return MAX(size, map->backing_size) - MIN(size, map->backing_size) < map->block_size;
}

static enum status read_holes(struct map *map)
{
	const int fd = map->input.fd;
	enum status status = STATUS_OK;

	for (off_t hole = 0; !status;) {
		const off_t data = lseek(fd, hole, SEEK_DATA);

		if (data < 0 && errno == ENXIO)
			break;
		if (data < 0)
			return fail_file(map->input.name);
		hole = lseek(fd, data, SEEK_HOLE);
		if (hole < 0)
			return fail_file(map->input.name);
		status = occupancy_add(map->occupancy, data, hole);
		progress_update(TASK, hole, map->input.size);
	}
	map->covered = map->input.size;
	return status;
}

static enum status fail_member(const struct map *map, struct json_object *object, const char *name,
			       const char *wanted)
{
	struct json_object *value;

	if (!json_object_object_get_ex(object, name, &value))
		return fail_at(
			&map->position,
			"an entry has no \"%s\": expected what 'qemu-img map --output=json' or 'nbdinfo --map --json' prints",
			name);
	return fail_at(&map->position, "\"%s\" is %.80s: expected %s", name,
		       json_object_to_json_string(value), wanted);
}

/* json-c turns every number that is too large into INT64_MAX. */
static enum status get_number(const struct map *map, struct json_object *object, const char *name,
			      uint64_t *number)
{
	struct json_object *value = json_object_object_get(object, name);

	*number = json_object_get_int64(value);
	if (!json_object_is_type(value, json_type_int) || *number >= INT64_MAX)
		return fail_member(map, object, name, "a whole number from 0 to 2^63 - 2");
	return STATUS_OK;
}

static enum status parse_qemu(const struct map *map, struct json_object *object,
			      struct entry *entry)
{
	struct json_object *zero = json_object_object_get(object, "zero");

	if (!json_object_is_type(zero, json_type_boolean))
		return fail_member(map, object, "zero", "true or false");
	entry->zero = json_object_get_boolean(zero);
	return get_number(map, object, "start", &entry->start);
}

/* Maps of other contexts have the same shape, and only the description tells them apart. */
static enum status parse_nbd(const struct map *map, struct json_object *object, struct entry *entry)
{
	static const char *const descriptions[] = { "data", "hole", "zero", "hole,zero" };
	const char *said = json_object_get_string(json_object_object_get(object, "description"));
	uint64_t type;
	enum status status = get_number(map, object, "offset", &entry->start);

	if (!status)
		status = get_number(map, object, "type", &type);
	if (status)
		return status;
	if (type >= ARRAY_SIZE(descriptions))
		return fail_member(map, object, "type", "0 to 3, as in base:allocation");
	if (!said || strcmp(said, descriptions[type]) != 0)
		return fail_member(map, object, "description",
				   "what the type means in base:allocation, the default of --map");
	entry->zero = type & NBD_STATE_ZERO;
	return STATUS_OK;
}

static enum status add_entry(struct map *map, struct json_object *object)
{
	const bool qemu = json_object_object_get_ex(object, "start", NULL);
	struct entry entry = {};
	enum status status;

	if (qemu)
		status = parse_qemu(map, object, &entry);
	else
		status = parse_nbd(map, object, &entry);
	if (!status)
		status = get_number(map, object, "length", &entry.length);
	if (status)
		return status;
	if (entry.start != map->covered)
		return fail_at(&map->position,
			       "an entry starts at byte %" PRIu64 ", not %" PRIu64
			       ": the map has %s",
			       entry.start, map->covered,
			       entry.start > map->covered ? "a gap" : "an overlap");
	map->covered += entry.length;
	if (map->covered > map->backing_size && !fits(map, map->covered))
		return fail_at(&map->position,
			       "the map reaches byte %" PRIu64
			       ", but the backing device has %" PRIu64 ": it is of another device",
			       map->covered, map->backing_size);
	if (entry.zero)
		return STATUS_OK;
	return occupancy_add(map->occupancy, entry.start, map->covered);
}

static void consume(struct map *map, size_t bytes)
{
	for (size_t i = 0; i < bytes; i++)
		map->position.line += map->input.window.bytes[i] == '\n';
	input_consume(&map->input, bytes);
}

/* Leaves a whole entry in the window, or the rest of the file. */
static enum status skip_space(struct map *map)
{
	enum status status;
	size_t spaces;

	do {
		status = input_want(&map->input, MAX_MAP_ENTRY_BYTES);
		if (status)
			break;
		spaces = strspn(map->input.window.bytes, " \t\r\n");
		consume(map, spaces);
	} while (spaces);
	return status;
}

static bool take(struct map *map, const char *token)
{
	const bool found = text_starts(map->input.window, token);

	if (found)
		consume(map, strlen(token));
	return found;
}

static enum status fail_syntax(const struct map *map, const char *wanted)
{
	struct text found = map->input.window;

	if (!found.length)
		return fail_at(&map->position, "the map is cut short: expected %s", wanted);
	found.length = strcspn(found.bytes, "\r\n");
	return fail_at(&map->position, "found '%s': expected %s", shown(found).text, wanted);
}

static enum status read_entry(struct map *map, struct json_tokener *tokener)
{
	const struct text window = map->input.window;
	struct json_object *object;
	enum status status;

	if (!text_starts(window, "{"))
		return fail_syntax(map, "an entry in braces");
	json_tokener_reset(tokener);
	object = json_tokener_parse_ex(tokener, window.bytes,
				       (int)MIN(window.length, MAX_MAP_ENTRY_BYTES));
	if (object)
		status = add_entry(map, object);
	else if (json_tokener_get_error(tokener) != json_tokener_continue)
		status = fail_at(&map->position, "an entry is not JSON: %s",
				 json_tokener_error_desc(json_tokener_get_error(tokener)));
	else if (window.length < MAX_MAP_ENTRY_BYTES)
		status = fail_at(&map->position, "the map is cut short within an entry");
	else
		status = fail_at(&map->position, "an entry is longer than %d bytes",
				 MAX_MAP_ENTRY_BYTES);
	json_object_put(object);
	consume(map, json_tokener_get_parse_end(tokener));
	return status;
}

/* One entry at a time: as a tree, a map of a million would take a gigabyte. */
static enum status read_entries(struct map *map, struct json_tokener *tokener)
{
	enum status status;

	do {
		status = skip_space(map);
		if (!status)
			status = read_entry(map, tokener);
		if (!status)
			status = skip_space(map);
	} while (!status && take(map, ","));
	if (status)
		return status;
	if (!take(map, "]"))
		return fail_syntax(map, "',' or ']'");
	status = skip_space(map);
	if (!status && map->input.window.length)
		return fail_syntax(map, "nothing after the ']'");
	if (!status && !fits(map, map->covered))
		return fail(STATUS_INPUT,
			    "%s: the map ends at byte %" PRIu64
			    ", but the backing device has %" PRIu64
			    ": it is incomplete, or of another device",
			    map->input.name, map->covered, map->backing_size);
	return status;
}

static enum status fail_kind(const struct map *map)
{
	const struct input *input = &map->input;

	if (text_starts(input->window, "\xff\xfe") || text_starts(input->window, "\xfe\xff"))
		return fail(STATUS_INPUT, "%s: is UTF-16: save it as UTF-8", input->name);
	if (!input->window.length)
		return fail(STATUS_INPUT, "%s: is empty", input->name);
	return fail(
		STATUS_INPUT,
		"%s: is neither a raw image file of the backing device's %" PRIu64
		" bytes, nor the array that 'qemu-img map --output=json' or 'nbdinfo --map --json' prints",
		input->name, map->backing_size);
}

static enum status read_json(struct map *map)
{
	struct json_tokener *tokener;
	enum status status = input_want(&map->input, strlen(BYTE_ORDER_MARK));

	take(map, BYTE_ORDER_MARK);
	if (!status)
		status = skip_space(map);
	if (status)
		return status;
	if (!take(map, "["))
		return fail_kind(map);
	tokener = json_tokener_new();
	if (!tokener)
		return fail_memory();
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_ALLOW_TRAILING_CHARS);
	status = read_entries(map, tokener);
	json_tokener_free(tokener);
	return status;
}

enum status map_file_read(const char *path, uint64_t backing_size, uint32_t block_size,
			  struct occupancy *occupancy)
{
	struct map map = {
		.occupancy = occupancy,
		.backing_size = backing_size,
		.block_size = block_size,
	};
	enum status status = input_open(&map.input, path);

	map.input.task = TASK;
	map.position = (struct position){ map.input.name, 1 };
	/*
	 * An image may hold any bytes, JSON too, so its size tells. JSON has no holes to misread.
	 */
	if (!status && map.input.size && fits(&map, map.input.size))
		status = read_holes(&map);
	else if (!status)
		status = read_json(&map);
	input_close(&map.input);
	if (!status)
		status = occupancy_add(occupancy, map.covered, backing_size);
	return status;
}
