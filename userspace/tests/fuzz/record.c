// SPDX-License-Identifier: MIT
/* The readers of a directory's records. A head's checksum is repaired, so that it gets further. */
#include "lib/store/directory/format.h"
#include "fuzz.h"

#define CHECKED_FROM 12

static void write_seeds(void)
{
	struct gf_stamp stamp = { .name = "logs/" };
	const struct gf_head head = { .version = 1, .match = "*/*.log", .stamps = { &stamp, 1 } };
	const struct gf_member member = { .id = 1, .name = "a.csv", .filter.size = 9 };
	struct array bytes = {}, entries = {};

	if (!gf_encode_head(&head, 0, &bytes) || !gf_encode_member(&member, &entries, &entries))
		abort();
	write_seed(bytes.items, bytes.count);
	write_seed(entries.items, entries.count);
	free(bytes.items);
	free(entries.items);
}

static void as_head(uint8_t *bytes, size_t size)
{
	struct gf_head head = {};

	if (size >= CHECKED_FROM)
		put_unaligned_le32(gf_crc32(0, bytes + CHECKED_FROM, size - CHECKED_FROM),
				   bytes + 8);
	if (!gf_decode_head(grafite_bytes_of(bytes, size), 0, &head))
		assert(!*head.match || gf_is_member_name(head.match));
	free(head.stamps.items);
}

static void as_logs(struct grafite_bytes bytes)
{
	const struct gf_head head = { .nr_entries = 1 + bytes.length / 256,
				      .nr_images = 1,
				      .log_size[GF_LOG_FILTERS] = 100 };
	struct array members = {};

	if (!gf_decode_members(&head, bytes, bytes, &members)) {
		const struct gf_member *member = members.items;

		for (size_t i = 0; i < members.count; i++)
			assert(gf_is_member_name(member[i].name) && member[i].filter.size <= 100 &&
			       (!i || member[i - 1].id < member[i].id));
	}
	free(members.items);
	gf_has_added_entry(bytes);
}

static void as_old_record(struct grafite_bytes bytes)
{
	struct grafite_bytes name = {}, image;
	struct gf_member member = {};
	struct gf_head head = {};

	if (!gf_decode_old_record(bytes, 0, &head, &member, &name, &image))
		assert(name.length && image.data + image.length <= bytes.data + bytes.length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint8_t *copy = malloc(size + 1);

	memcpy(copy, data, size);
	as_head(copy, size);
	as_logs(grafite_bytes_of(data, size));
	as_old_record(grafite_bytes_of(data, size));
	free(copy);
	return 0;
}
