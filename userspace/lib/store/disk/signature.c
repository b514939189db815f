// SPDX-License-Identifier: MIT
#include "signature.h"

#include <blkid/blkid.h>
#include <stdio.h>

static blkid_probe new_probe(int fd, uint64_t offset)
{
	const blkid_loff_t size = offset ? blkid_get_dev_size(fd) - (blkid_loff_t)offset : 0;
	blkid_probe probe = blkid_new_probe();

	if (!probe || blkid_probe_set_device(probe, fd, (blkid_loff_t)offset, size)) {
		blkid_free_probe(probe);
		return NULL;
	}
	blkid_probe_set_superblocks_flags(probe, BLKID_SUBLKS_TYPE | BLKID_SUBLKS_MAGIC |
							 BLKID_SUBLKS_BADCSUM);
	blkid_probe_enable_partitions(probe, true);
	blkid_probe_set_partitions_flags(probe, BLKID_PARTS_MAGIC | BLKID_PARTS_FORCE_GPT);
	return probe;
}

bool gf_find_signature(int fd, char found[GF_SIGNATURE_SIZE])
{
	blkid_probe probe = new_probe(fd, 0);
	const int outcome = probe ? blkid_do_probe(probe) : -1;
	const char *name = "unreadable";

	if (outcome == 1)
		name = "";
	else if (!outcome && blkid_probe_lookup_value(probe, "TYPE", &name, NULL))
		blkid_probe_lookup_value(probe, "PTTYPE", &name, NULL);
	snprintf(found, GF_SIGNATURE_SIZE, "%s", name);
	blkid_free_probe(probe);
	return *found;
}

bool gf_wipe_signatures(int fd, uint64_t offset)
{
	blkid_probe probe = new_probe(fd, offset);
	bool done = probe;

	while (done && !blkid_do_probe(probe))
		done = !blkid_do_wipe(probe, false);
	blkid_free_probe(probe);
	return done;
}
