// SPDX-License-Identifier: MIT
#include "range-batch.h"

/* Long bounds end a batch early. */
#define BATCH_TEXT_BYTES (4 << 20)

/* The bytes of a string that its key holds. */
#define STRING_BYTES sizeof(struct grafite_key)

static struct grafite_key key_before(struct grafite_key key)
{
	return (struct grafite_key){ key.group - !key.key, key.key - 1 };
}

/* The greatest key that a string within the range can have. */
static struct grafite_key last_string(const struct key *hi, enum grafite_upper upper)
{
	const struct text text = hi->bytes;
	char padded[STRING_BYTES];

	if (upper == GRAFITE_UPPER_INCLUDED || text.length > STRING_BYTES)
		return hi->words;
	/* A string below "a\0" has the same key. */
	if (upper == GRAFITE_UPPER_EXCLUDED)
		return text.bytes[text.length - 1] ? key_before(hi->words) : hi->words;
	memset(padded, 0xff, sizeof(padded));
	memcpy(padded, text.bytes, text.length);
	return grafite_encode_string(padded, sizeof(padded));
}

void range_batch_add(struct range_batch *batch, const struct key *lo, const struct key *hi,
		     enum grafite_upper upper)
{
	const enum grafite_key_type type = batch->types.key;
	struct grafite_range *range = &batch->ranges[batch->count];

	batch->numbers[batch->count] = batch->end++;
	if (upper == GRAFITE_UPPER_EXCLUDED && !key_compare(lo, hi, type))
		return;
	*range = (struct grafite_range){ lo->words, hi->words };
	if (type == GRAFITE_KEY_STRING)
		range->hi = last_string(hi, upper);
	else if (upper == GRAFITE_UPPER_EXCLUDED)
		range->hi = key_before(hi->words);
	if (is_text_type(type))
		batch->byte_ranges[batch->count] = grafite_byte_range_of(
			bytes_of_text(lo->bytes), bytes_of_text(hi->bytes), upper);
	batch->count++;
}

bool range_batch_is_full(const struct range_batch *batch)
{
	return batch->count == RANGE_BATCH || batch->store.size >= BATCH_TEXT_BYTES;
}

void range_batch_clear(struct range_batch *batch)
{
	batch->count = 0;
	text_store_clear(&batch->store);
}

int range_batch_compare(const struct range_batch *batch, size_t index, const struct key *key)
{
	const struct grafite_range *range = &batch->ranges[index];

	if (is_text_type(batch->types.key)) {
		const struct grafite_bytes bytes = bytes_of_text(key->bytes);

		return grafite_compare_to_range(&bytes, &batch->byte_ranges[index]);
	}
	return key_below(range->hi, key->words) - key_below(key->words, range->lo);
}
