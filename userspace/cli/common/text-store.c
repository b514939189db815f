// SPDX-License-Identifier: MIT
#include "text-store.h"

#include <stdlib.h>

#define BLOCK_BYTES (1 << 20)

struct text_block {
	struct text_block *older;
	size_t used;
	char bytes[];
};

bool text_store_keep(struct text_store *store, struct text *text)
{
	struct text_block *block = store->newest;

	if (!block || block->used + text->length > BLOCK_BYTES) {
		size_t room = text->length > BLOCK_BYTES ? text->length : BLOCK_BYTES;

		block = malloc(sizeof(*block) + room);
		if (!block)
			return false;
		*block = (struct text_block){ .older = store->newest };
		store->newest = block;
	}
	text->bytes = memcpy(block->bytes + block->used, text->bytes, text->length);
	block->used += text->length;
	store->size += text->length;
	return true;
}

void text_store_clear(struct text_store *store)
{
	while (store->newest) {
		struct text_block *block = store->newest;

		store->newest = block->older;
		free(block);
	}
	store->size = 0;
}
