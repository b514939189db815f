/* SPDX-License-Identifier: MIT */
/* Writing a file of rows to a device as a sorted run. */
#ifndef IMPORT_H
#define IMPORT_H

#include "store.h"

/* A device's store_ops.import. */
enum status import_to_device(const struct store *store, const struct import *import,
			     struct run *run);

#endif
