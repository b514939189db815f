// SPDX-License-Identifier: GPL-2.0
#include <linux/fadvise.h>
#include <linux/mm.h>
#include <linux/pagemap.h>

#include "core/basics/env.h"
#include "pins.h"

#define MAX_EVICTIONS 4

static bool looks_pinned(struct folio *folio)
{
#ifdef GF_UNPINNED_DIRECT_IO
	/* Direct I/O takes a plain reference here, so look for one that nothing else explains. */
	const int mappings = folio_test_large(folio) ? 0 : page_mapcount(&folio->page);

	return folio_ref_count(folio) > folio_nr_pages(folio) + folio_test_private(folio) +
						mappings + !folio_test_lru(folio);
#else
	return folio_maybe_dma_pinned(folio);
#endif
}

/* Returns the bytes of the folio at @index if it looks pinned, and otherwise 0. */
static size_t suspect_at(struct address_space *mapping, pgoff_t index)
{
	struct folio *folio;
	size_t size = 0;

	xa_lock_irq(&mapping->i_pages);
	folio = xa_load(&mapping->i_pages, index);
	if (folio && !xa_is_value(folio) && looks_pinned(folio))
		size = folio_size(folio);
	xa_unlock_irq(&mapping->i_pages);
	return size;
}

/* Both tests can be wrong about a folio that is merely in use. A pinned one cannot be evicted. */
static bool is_pinned(struct file *file, pgoff_t index)
{
	for (unsigned int evictions = 0;; evictions++) {
		const size_t size = suspect_at(file->f_mapping, index);
		loff_t start;

		if (!size || evictions == MAX_EVICTIONS)
			return size;
		start = round_down((loff_t)index << PAGE_SHIFT, size);
		filemap_fdatawrite_range(file->f_mapping, start, start + size - 1);
		filemap_fdatawait_range_keep_errors(file->f_mapping, start, start + size - 1);
		unmap_mapping_range(file->f_mapping, start, size, false);
		vfs_fadvise(file, start, size, POSIX_FADV_DONTNEED);
	}
}

int gf_check_pins(struct file *file)
{
	unsigned long index;
	void *entry;

	xa_for_each(&file->f_mapping->i_pages, index, entry) {
		if (is_pinned(file, index))
			return -ETXTBSY;
		if (gf_interrupted())
			return -EINTR;
	}
	return 0;
}
