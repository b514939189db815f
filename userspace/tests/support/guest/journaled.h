/* SPDX-License-Identifier: MIT */
/* A store on the disk, whose separate metadata area is OTHER, which a test can make misbehave. */
#ifndef JOURNALED_H
#define JOURNALED_H

#include "area.h"

#define AREA_SIZE (34 * BLOCK)
#define AREA_ARGUMENTS " metadata " OTHER_PATH " 0 272"
#define JOURNALED_TABLE STORE_TABLE DISK " 2048 4" AREA_ARGUMENTS
/* The start of OTHER's table, and its place on the disk. */
#define AREA_SECTORS "0 272 "
#define AREA_PLACE DISK " 1048576"

#define SEPARATE_GEOMETRY ((struct geometry){ MIB, STORE_SIZE, 0, AREA_SIZE })

/* Formats, creates and opens it. */
void journaled_create(void);
/* Closes and removes it, and makes it anew from this table. */
void journaled_reopen(const char *table);
/* Makes OTHER an ordinary device again. */
void area_mend(void);
/* For TAP_MAIN(). */
void journaled_cleanup(void);

/* Requires that the keyspace is listed, and gives a checksum of all that the listing says. */
uint32_t fingerprint(uint32_t keyspace);
/* The flags of an extent of keyspace 0. */
uint16_t flags_of(uint64_t id);

#endif
