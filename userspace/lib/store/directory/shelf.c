// SPDX-License-Identifier: MIT
#include "shelf.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

/* Beyond twice what is there, a shelf has room for this much. Untouched, that costs nothing. */
#define SPARE_BYTES (64UL << 20)
#define SPARE_SLOTS 1024

/* An image's header has the checksum of all of it. */
#define FINGERPRINTED 64UL

struct opened {
	struct grafite_filter *filter;
	uint32_t fingerprint;
	uint8_t copy[]; /* of the image, if the shelf makes copies */
};

struct gf_shelf {
	atomic_uint users;
	uint64_t epoch;
	ino_t inode;
	bool makes_copies;
	uint8_t *bytes;
	size_t size;
	size_t nr_slots;
	struct opened *_Atomic slots[];
};

uint32_t gf_fingerprint(const void *image, size_t size)
{
	return gf_crc32(0, image, min(size, FINGERPRINTED));
}

static struct gf_shelf *create(const struct grafite_store *store, int fd, ino_t inode,
			       const struct gf_head *head)
{
	const size_t nr_slots = 2 * (size_t)head->nr_images + SPARE_SLOTS;
	struct gf_shelf *shelf = calloc(1, sizeof(*shelf) + nr_slots * sizeof(*shelf->slots));

	if (!shelf)
		return NULL;
	shelf->users = 1;
	shelf->epoch = head->epoch;
	shelf->inode = inode;
	shelf->makes_copies = store->flags & GRAFITE_STORE_COPY && !store->device;
	shelf->nr_slots = nr_slots;
	shelf->size = 2 * head->log_size[GF_LOG_FILTERS] + SPARE_BYTES;
	shelf->bytes = mmap(NULL, shelf->size, PROT_READ, MAP_SHARED, fd, 0);
	if (shelf->bytes != MAP_FAILED)
		return shelf;
	free(shelf);
	return NULL;
}

static bool serves(const struct gf_shelf *shelf, ino_t inode, const struct gf_head *head)
{
	return shelf && shelf->epoch == head->epoch && shelf->inode == inode &&
	       shelf->size >= head->log_size[GF_LOG_FILTERS] && shelf->nr_slots >= head->nr_images;
}

struct gf_shelf *gf_shelf_get(const struct gf_folder *folder, const struct gf_head *head)
{
	struct gf_directory *directory = folder->directory;
	const struct gf_folder_file log = { GF_FILE_FILTERS, directory->store.keyspace,
					    head->epoch };
	const int fd = gf_folder_open_file(folder, log, O_RDONLY);
	struct gf_shelf *shelf = NULL;
	struct stat file;

	if (fd < 0)
		return NULL;
	if (!fstat(fd, &file) && (uint64_t)file.st_size >= head->log_size[GF_LOG_FILTERS]) {
		pthread_mutex_lock(&directory->lock);
		if (!serves(directory->shelf, file.st_ino, head)) {
			gf_shelf_put(directory->shelf);
			directory->shelf = create(&directory->store, fd, file.st_ino, head);
		}
		shelf = directory->shelf;
		if (shelf)
			shelf->users++;
		pthread_mutex_unlock(&directory->lock);
	}
	close(fd);
	return shelf;
}

static void close_filter(struct opened *opened)
{
	if (opened)
		grafite_filter_free(opened->filter);
	free(opened);
}

void gf_shelf_put(struct gf_shelf *shelf)
{
	if (!shelf || --shelf->users)
		return;
	for (size_t i = 0; i < shelf->nr_slots; i++)
		close_filter(shelf->slots[i]);
	munmap(shelf->bytes, shelf->size);
	free(shelf);
}

const void *gf_shelf_image(const struct gf_shelf *shelf, const struct gf_shelved *filter)
{
	const void *image = shelf && filter->size ? shelf->bytes + filter->offset : NULL;

	return image && gf_fingerprint(image, filter->size) == filter->fingerprint ? image : NULL;
}

static struct opened *open_filter(struct gf_shelf *shelf, const struct gf_shelved *filter)
{
	const void *image = gf_shelf_image(shelf, filter);
	const size_t copied = shelf->makes_copies ? filter->size : 0;
	struct opened *opened = image ? malloc(sizeof(*opened) + copied) : NULL, *other = NULL;

	if (!opened)
		return NULL;
	opened->filter = NULL;
	opened->fingerprint = filter->fingerprint;
	if (copied)
		image = memcpy(opened->copy, image, copied);
	if (!grafite_filter_open(image, filter->size, &opened->filter, NULL) &&
	    atomic_compare_exchange_strong(&shelf->slots[filter->slot], &other, opened))
		return opened;
	close_filter(opened);
	return other;
}

const struct grafite_filter *gf_shelf_filter(struct gf_shelf *shelf,
					     const struct gf_shelved *filter)
{
	const struct opened *opened;

	if (!shelf || !filter->size)
		return NULL;
	opened = shelf->slots[filter->slot] ?: open_filter(shelf, filter);
	/* A backup may have been copied over the log since the slot was opened. */
	return opened && opened->fingerprint == filter->fingerprint ? opened->filter : NULL;
}
