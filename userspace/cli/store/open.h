/* SPDX-License-Identifier: MIT */
/* Telling which kind of store a name means. */
#ifndef OPEN_H
#define OPEN_H

#include "store.h"

/* Opens a store of any kind, by the name that the user gave. Close it even if this fails. */
enum status store_open(struct store *store, const char *name, int flags);

#endif
