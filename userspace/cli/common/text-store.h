/* SPDX-License-Identifier: MIT */
/* Copies of many short texts, which never move and are freed together. */
#ifndef TEXT_STORE_H
#define TEXT_STORE_H

#include "text.h"

/* Start with zeros. @size is the bytes of all the copies. */
struct text_store {
	struct text_block *newest;
	size_t size;
};

/* Points the text at a copy of it. False if memory ran out. */
bool text_store_keep(struct text_store *store, struct text *text);

/* Frees every copy. The store can be used again. */
void text_store_clear(struct text_store *store);

#endif
