// SPDX-License-Identifier: MIT
/* In a guest, "data" and "area" are loop devices on the files data.img and area.img. */
#include <grafite/disk.h>
#include <linux/fs.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>

#include "model.h"

#define MAPPED_DEVICE "/dev/mapper/model"

enum place place;
const char *store_path;
bool has_own_area;
static struct grafite_store *kept;

static struct disk {
	const char *device;
	const char *file;
	char *bytes;
	size_t size;
	char *copies[2];
} disks[] = { { .device = "data", .file = "data.img" }, { .device = "area", .file = "area.img" } };

void shell(const char *format, ...)
{
	char line[512] = "exec >>steps 2>&1; ";
	va_list values;

	va_start(values, format);
	vsprintf(strchr(line, '\0'), format, values);
	va_end(values);
	/* NOLINTNEXTLINE(cert-env33-c): the words are the test's own. */
	if (system(line))
		die("failed: %s", line);
}

struct grafite_store *kept_store(void)
{
	if (!kept)
		succeed(grafite_store_open(store_path, 0, GRAFITE_STORE_WRITE, &kept));
	return kept;
}

void close_kept_store(void)
{
	grafite_store_close(kept);
	kept = NULL;
}

static void mount_files(void)
{
	/* The journal is not to commit by itself what the store has failed to sync. */
	must(!mount(place == EXT4 ? "data" : MAPPED_DEVICE, "mounted", "ext4", 0,
		    "commit=600,noauto_da_alloc"));
}

void attach(void)
{
	const struct grafite_map_options options = {
		.size = sizeof(options),
		.flags = place == MODULE ? GRAFITE_MAP_FILES : 0,
		.metadata = has_own_area ? "area" : NULL,
	};

	if (place == DEVICE || place == MODULE)
		succeed(grafite_map("data", "model", &options));
	if (place == EXT4 || place == MODULE)
		mount_files();
}

void detach(void)
{
	close_writer();
	close_kept_store();
	if (place == EXT4 || place == MODULE)
		must(!umount("mounted"));
	if (place == DEVICE || place == MODULE)
		succeed(grafite_unmap("model"));
}

static void map_disk(struct disk *disk)
{
	const int fd = open(disk->file, O_RDWR);

	disk->size = lseek(fd, 0, SEEK_END);
	disk->bytes = mmap(NULL, disk->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	disk->copies[BACKUP] = malloc(disk->size);
	disk->copies[POWER_CUT] = malloc(disk->size);
	must(disk->bytes != MAP_FAILED && !close(fd));
}

/* NULL makes it blank. */
static void fill_disk(struct disk *disk, const char *bytes)
{
	const int fd = open(disk->device, O_RDONLY);

	if (!disk->bytes)
		map_disk(disk);
	must(!ioctl(fd, BLKFLSBUF) && !close(fd));
	if (bytes)
		memcpy(disk->bytes, bytes, disk->size);
	else
		memset(disk->bytes, 0, disk->size);
}

void make_store(void)
{
	store_path = place == DEVICE ? MAPPED_DEVICE : "mounted/store";
	has_own_area = place == DEVICE && one_in(2);
	for (size_t i = 0; i < ARRAY_SIZE(disks) && place != DIRECTORY; i++)
		fill_disk(&disks[i], NULL);
	if (place == DEVICE)
		succeed(grafite_format("data",
				       &(struct grafite_format_options){
					       .size = sizeof(struct grafite_format_options),
					       .metadata = has_own_area ? "area" : NULL,
					       .area_size = 1 << 20 }));
	else if (place != DIRECTORY)
		shell("exec mkfs.ext4 -q -I 256 -E nodiscard,lazy_itable_init=0 data");
	mkdir("mounted", 0755);
	attach();
	shell("rm -rf %1$s; mkdir -p %1$s/sub", path_of(""));
}

void flush_files(void)
{
	const int fd = open("mounted", O_RDONLY);

	must(!syncfs(fd) && !close(fd));
}

void save(enum copy copy)
{
	if (copy == BACKUP && place != DEVICE) {
		shell("rm -rf backup; cp -a %s backup", store_path);
		return;
	}
	/* A copy is of one moment only if nothing was written while it was made. */
	for (struct disk *disk = disks; disk <= disks + has_own_area; disk++)
		do
			memcpy(disk->copies[copy], disk->bytes, disk->size);
		while (memcmp(disk->copies[copy], disk->bytes, disk->size) != 0);
}

void restore(enum copy copy, enum disks which)
{
	detach();
	for (int i = 0; i <= has_own_area && (copy == POWER_CUT || place == DEVICE); i++)
		if (which & BIT(i))
			fill_disk(&disks[i], disks[i].copies[copy]);
	attach();
	if (copy == BACKUP && place != DEVICE)
		shell("rm -rf %1$s; cp -a backup %1$s", store_path);
}
