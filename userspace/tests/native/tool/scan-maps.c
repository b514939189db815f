// SPDX-License-Identifier: MIT
/* From the three kinds of map to stretches, and from those to a filter. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/input/map-file.h"
#include "cli/common/number.h"
#include "tap.h"

#define BLOCK GRAFITE_OCCUPANCY_BLOCK
#define SIZE (16 * BLOCK)
#define QEMU(start, length, zero) "{\"start\":" #start ",\"length\":" #length ",\"zero\":" #zero "}"
#define NBD(offset, length, type, description)                           \
	"{\"offset\":" #offset ",\"length\":" #length ",\"type\":" #type \
	",\"description\":\"" description "\"}"

static char said[1024];
static char image[32] = "/dev/shm/scan-maps-XXXXXX";

static struct label path_of(int fd)
{
	return format_label("/proc/self/fd/%d", fd);
}

static int file_of(const char *text)
{
	const int fd = memfd_create("map", 0);

	CHECK_EQ(write(fd, text, strlen(text)), strlen(text));
	return fd;
}

/* Leaves the stretches in said[], as "first-end ", or else the message. */
static enum status read_map(int fd, uint64_t backing_size, struct occupancy occupancy)
{
	FILE *const kept = stderr;
	enum status status;

	said[0] = '\0';
	stderr = fmemopen(said, sizeof(said), "w");
	status = map_file_read(path_of(fd).text, backing_size, 512, &occupancy);
	for (size_t i = 0; !status && i < occupancy.stretches.count; i++) {
		const struct stretch *stretch = (struct stretch *)occupancy.stretches.items + i;

		fprintf(stderr, "%zu-%zu ", (size_t)stretch->first, (size_t)stretch->end);
	}
	fclose(stderr);
	stderr = kept;
	occupancy_free(&occupancy);
	close(fd);
	return status;
}

static void gives(int fd, uint64_t size, const char *want)
{
	const enum status status = read_map(fd, size, (struct occupancy){ .size = size });

	tap_check(!status && !strcmp(said, want), said, want, __LINE__);
}

static void refuses(int fd, const char *want)
{
	const enum status status = read_map(fd, SIZE, (struct occupancy){ .size = SIZE });

	tap_check(status == STATUS_INPUT && strstr(said, want), said, want, __LINE__);
}

static void only_known_zeros_are_empty(void)
{
	gives(file_of("[{\"start\":0,\"length\":4096,\"data\":false,\"present\":false,\n"
		      "\"zero\":false}," QEMU(4096, 61440, true) "]"),
	      SIZE, "0-1 ");
	gives(file_of("[" NBD(0, 4096, 1, "hole") "," NBD(4096, 4096, 2, "zero") "," NBD(
		      8192, 4096, 0, "data") "," NBD(12288, 53248, 3, "hole,zero") "]"),
	      SIZE, "0-1 2-3 ");
}

static void a_block_with_any_data_is_not_empty(void)
{
	const char *map = "[" QEMU(0, 8191, true) "," QEMU(8191, 2, false) "," QEMU(8193, 57343,
										    true) "]";

	gives(file_of(map), SIZE, "1-3 ");
	CHECK(!read_map(file_of(map), SIZE, (struct occupancy){ .offset = 512, .size = 16384 }));
	CHECK(!strcmp(said, "1-2 "));
	CHECK(!read_map(file_of(map), SIZE, (struct occupancy){ .offset = 8192, .size = 512 }));
	CHECK(!strcmp(said, "0-1 "));
	CHECK(!read_map(file_of(map), SIZE, (struct occupancy){ .offset = 8704, .size = 512 }));
	CHECK(!strcmp(said, ""));
}

static void a_size_may_be_rounded_to_a_sector(void)
{
	gives(file_of("[" QEMU(0, 66047, true) "]"), SIZE, "");
	gives(file_of("[" QEMU(0, 65025, true) "]"), SIZE, "15-16 ");
	refuses(file_of("[" QEMU(0, 66048, true) "]"), "reaches byte 66048");
	refuses(file_of("[" QEMU(0, 65024, true) "]"), "ends at byte 65024");
}

static void the_way_json_is_saved_does_not_matter(void)
{
	gives(file_of("\xef\xbb\xbf\r\n[\r\n\t{\r\n\"zero\" : true, \"x\": [{}], \"length\": 8192,\n"
		      "\"start\": 0\r\n} ,\r\n" QEMU(8192, 57344, false) "\r\n]\r\n\r\n"),
	      SIZE, "2-16 ");
}

static void bad_maps_are_refused(void)
{
	static const char *const maps[][2] = {
		{ "", "is empty" },
		{ "\xff\xfe[", "UTF-16" },
		{ "Offset Length Mapped to", "neither a raw image" },
		{ "[]", "expected an entry" },
		{ "[" QEMU(0, 512, true) ",\n" QEMU(1024, 64512, true) "]",
		  "line 2: an entry starts at byte 1024, not 512: the map has a gap" },
		{ "[" QEMU(0, 512, true) "," QEMU(0, 65536, true) "]", "an overlap" },
		{ "[" QEMU(0, 65536, true) "][]", "nothing after" },
		{ "[" QEMU(0, 65536, "false") "]", "\"zero\" is \"false\"" },
		{ "[" QEMU(0, 65536.5, true) "]", "\"length\" is 65536.5" },
		{ "[" QEMU(0, -1, true) "]", "\"length\" is -1" },
		{ "[" QEMU(0, 18446744073709617152, true) "]", "whole number" },
		{ "[" QEMU(null, 65536, true) "]", "\"start\" is null" },
		{ "[" QEMU(0, 65536, yes) "]", "not JSON" },
		{ "[{\"start\":0,\"length\":65536,\"data\":false}]", "no \"zero\"" },
		{ "[{\"size\":65536,\"percent\":100,\"type\":3}]", "no \"offset\"" },
		{ "[{\"offset\":0,\"length\":65536,\"type\":2}]", "no \"description\"" },
		{ "[" NBD(0, 65536, 2, "backing depth 2") "]", "base:allocation" },
		{ "[" NBD(0, 65536, 6, "zero") "]", "\"type\" is 6" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(maps); i++)
		refuses(file_of(maps[i][0]), maps[i][1]);
}

static void a_map_that_is_cut_anywhere_is_refused(void)
{
	char map[] = "[" QEMU(0, 512, false) "," QEMU(512, 65024, true) "]";

	for (size_t length = strlen(map) - 1; length; length--) {
		map[length] = '\0';
		refuses(file_of(map), "cut short");
	}
}

static void a_map_may_be_long_and_an_entry_may_not(void)
{
	const int entries = 20000;
	int fd = file_of("[");

	for (int i = 0; i < entries; i++)
		dprintf(fd, "{\"start\":%d,\"length\":4096,\"zero\":%s}%c\n", i * BLOCK,
			i == 12345 ? "false" : "true", i + 1 < entries ? ',' : ']');
	gives(fd, entries * BLOCK, "12345-12346 ");

	fd = file_of("[{");
	dprintf(fd, "%*s}]", MAX_MAP_ENTRY_BYTES, "");
	refuses(fd, "longer than");
}

/* Its data is a map that calls everything zero. */
static int sparse_image(off_t size)
{
	const int fd = open(image, O_RDWR | O_CREAT | O_TRUNC, 0600);

	dprintf(fd, "[" QEMU(0, 1048576, true) "]");
	CHECK_EQ(pwrite(fd, "x", 1, 65536 * 3), 1);
	CHECK(!ftruncate(fd, size));
	return fd;
}

static int output_of(const char *command)
{
	const int fd = file_of("");

	CHECK(!system(format_label("%s >%s", command, path_of(fd).text).text));
	return fd;
}

static void the_real_tools_agree_with_the_holes(void)
{
	const off_t size = 1 << 20;
	const char *want = "0-1 48-49 ";

	if (sysconf(_SC_PAGESIZE) != BLOCK)
		tap_skip("holes have the size of a page");
	CHECK(mkstemp(image) >= 0);
	refuses(sparse_image(2 * size), "another device");
	gives(sparse_image(size), size, want);

	CHECK(!setenv("IMAGE", image, 1));
	gives(output_of("qemu-img map -f raw --output=json $IMAGE"), size, want);
	gives(output_of("nbdinfo --map --json -- [ nbdkit -r file $IMAGE ]"), size, want);
	unlink(image);
}

enum { BLOCKS = 6000 };

static void scatter(struct occupancy *occupancy, bool *data, uint64_t grain)
{
	const uint64_t gap = 1 + random() % 300;

	for (uint64_t block = random() % 9 * grain; block < BLOCKS;) {
		const uint64_t end = block + (1 + random() % 9) * grain;

		CHECK(!occupancy_add(occupancy, block * BLOCK, end * BLOCK));
		for (; block < end && block < BLOCKS; block++)
			data[block] = true;
		block += random() % gap * grain;
	}
}

static struct occupancy_filter check_filter(const struct occupancy *occupancy, const bool *data,
					    uint64_t room)
{
	struct occupancy_filter built;
	uint64_t empty = 0, skipped = 0;

	CHECK(!occupancy_build(occupancy, room, &built));
	for (uint64_t block = 0; block < BLOCKS + 64; block++) {
		const struct grafite_range range = grafite_range_of(0, block, block);
		const bool maybe = grafite_probe(built.filter, &range);

		CHECK(block < BLOCKS ? maybe || !data[block] : !maybe);
		empty += block < BLOCKS && !data[block];
		skipped += block < BLOCKS && !maybe;
	}
	CHECK_EQ(built.empty, empty);
	CHECK_EQ(built.skipped, skipped);
	CHECK(built.size <= room);
	grafite_filter_free(built.filter);
	return built;
}

static void the_filter_is_exact_unless_it_lacks_room(void)
{
	int coarsened = 0;

	srandom(1);
	for (int round = 0; round < 200; round++) {
		struct occupancy occupancy = { .size = BLOCKS * BLOCK - 512 };
		const uint64_t grain = 1 + random() % 7;
		struct occupancy_filter exact, coarse;
		bool data[BLOCKS] = {};

		scatter(&occupancy, data, grain);
		exact = check_filter(&occupancy, data, UINT64_MAX);
		CHECK_EQ(exact.skipped, exact.empty);
		CHECK(exact.resolution >= grain);
		CHECK_EQ(check_filter(&occupancy, data, exact.size).skipped, exact.empty);
		coarse = check_filter(&occupancy, data, 260 + random() % 100);
		coarsened += coarse.skipped < coarse.empty;
		occupancy_free(&occupancy);
	}
	CHECK(coarsened > 20);
}

static void a_petabyte_with_little_data_costs_little(void)
{
	struct occupancy occupancy = { .size = UINT64_C(1) << 50 };
	struct occupancy_filter built;

	CHECK(!occupancy_add(&occupancy, 0, 1));
	CHECK(!occupancy_add(&occupancy, occupancy.size - 1, occupancy.size));
	CHECK(!occupancy_build(&occupancy, 512, &built));
	CHECK_EQ(built.skipped, (UINT64_C(1) << 38) - 2);
	grafite_filter_free(built.filter);
	occupancy_free(&occupancy);
}

static const struct tap_case cases[] = {
	TAP_CASE(only_known_zeros_are_empty),
	TAP_CASE(a_block_with_any_data_is_not_empty),
	TAP_CASE(a_size_may_be_rounded_to_a_sector),
	TAP_CASE(the_way_json_is_saved_does_not_matter),
	TAP_CASE(bad_maps_are_refused),
	TAP_CASE(a_map_that_is_cut_anywhere_is_refused),
	TAP_CASE(a_map_may_be_long_and_an_entry_may_not),
	TAP_CASE(the_real_tools_agree_with_the_holes),
	TAP_CASE(the_filter_is_exact_unless_it_lacks_room),
	TAP_CASE(a_petabyte_with_little_data_costs_little),
};

TAP_MAIN(cases, NULL)
