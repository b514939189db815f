// SPDX-License-Identifier: MIT
#include <glob.h>
#include <zlib.h>

#include "model.h"

#define BLOCK 4096

/* Does what the message says, and nothing that it does not say. */
static void follow_advice(const char *error)
{
	const char *id = strstr(error, "drop extent ");
	struct command command = { .verb = REPAIR, .way = choose_way(false) };
	const bool starts_anew = strstr(error, "'grafitectl drop --all'");
	struct client client;

	if (id) {
		command.verb = DROP;
		command.ids[command.nr_ids++] = strtoull(id + strlen("drop extent "), NULL, 10);
		perform(&command);
	} else if (strstr(error, "'grafitectl repair --all'") ||
		   strstr(error, "'grafitectl repair --all --keyspace 0'")) {
		start(&client, &command, one_in(2));
		finish(&client, true);
		if (try_check(model.stored, false))
			perform(&command);
	} else if (starts_anew || strstr(error, "say which files to search")) {
		close_writer();
		if (starts_anew)
			perform(&(struct command){ .verb = DROP_ALL });
		if (model.stored & RUNS)
			perform(&(struct command){ .verb = ADD, .adds = model.stored & RUNS });
		if (model.stored & PATTERN)
			perform(&(struct command){ .verb = SYNC, .adds = PATTERN });
		if (!(model.stored & ~EXISTS))
			model.stored = 0;
	} else {
		die("the error has no advice");
	}
}

static void flip(const char *path, off_t from, off_t length)
{
	const int fd = open(path, O_RDWR);
	const off_t at = from + below(length ?: lseek(fd, 0, SEEK_END) ?: 1);
	char byte = 0;

	say("change a bit of %s at %lld", path, (long long)at);
	must(pread(fd, &byte, 1, at) >= 0);
	byte ^= BIT(below(8));
	must(pwrite(fd, &byte, 1, at) == 1 && !close(fd));
}

/* Gives whether the runs may be unknown now. The filters can be done without, in any case. */
static bool damage_records(const struct model *backup)
{
	const char *path;
	char older[128];
	glob_t files;
	bool matters;

	must(!glob(path_of(".grafite/*"), 0, NULL, &files));
	path = files.gl_pathv[below(files.gl_pathc)];
	matters = strstr(path, ".head") || strstr(path, ".run") ||
		  (strstr(path, ".members") && (model.stored & RUNS));
	sprintf(older, "backup/.grafite/%s", basename(path));
	/* A file that shrinks under a mapping of it is a fault of the medium. */
	close_kept_store();
	if (backup && one_in(2) && !access(older, F_OK)) {
		say("put an older %s back", path);
		shell("cp %s %s", older, path);
	} else if (one_in(3)) {
		flip(path, 0, 0);
	} else if (one_in(2)) {
		say("cut %s short", path);
		must(!truncate(path, below(100)));
	} else {
		say("delete %s", path);
		must(!unlink(path));
	}
	globfree(&files);
	return matters;
}

static bool damage_directory(const struct model *backup)
{
	const int run = pick(model.stored);

	if (one_in(8)) {
		say("delete .grafite");
		shell("rm -r %s", path_of(".grafite"));
		return true;
	}
	if (run < 0 || !one_in(4))
		return damage_records(backup);
	say("delete %s", model.runs[run].name);
	remove_files(&model.runs[run]);
	model.stored &= ~BIT(run);
	if (!try_check(model.stored, false))
		die("an added file is gone, and no read says so");
	return true;
}

static void write_device(const char *path, const void *bytes, size_t size, off_t at)
{
	const int fd = open(path, O_WRONLY);

	must(pwrite(fd, bytes, size, at) == (ssize_t)size && !fsync(fd) && !close(fd));
}

/* The disk begins with two labels, the area's two headers, and the log. */
static bool damage_device(const struct model *backup)
{
	static const char zeros[2 * BLOCK];
	const int index = pick(model.stored);
	char text[ROW_SIZE + 1];

	if (index >= 0 && one_in(3)) {
		struct run *run = &model.runs[index];

		say("overwrite a row of extent %" PRIu64, run->id);
		run->rows[0] = new_row();
		write_device(store_path, text, spell_rows(run->rows, 1, text), (off_t)run->offset);
	} else if (has_own_area && backup) {
		const enum disks disk = one_in(2) ? DATA : AREA;

		say("roll the %s back", disk == DATA ? "data" : "area");
		restore(BACKUP, disk);
		if (disk == DATA)
			model = *backup;
	} else if (!has_own_area) {
		detach();
		if (one_in(2)) {
			say("lose the log");
			write_device("data", zeros, sizeof(zeros), 2 * BLOCK);
		} else {
			flip("data", below(8) * BLOCK, 128);
		}
		attach();
	}
	return true;
}

/* No read minds damage while the module has its copy, or the keyspace is empty. A writer does. */
static void mend_for_writers(void)
{
	const struct command repair = { .verb = REPAIR, .way = LIBRARY };
	struct client client;

	start(&client, &repair, false);
	finish(&client, false);
	if (client.state == FAILED && model.stored & EXISTS)
		follow_advice(client.said);
	/* A device that turns out to have no runs says so by an empty keyspace. */
	else if (client.state == SUCCEEDED && place == DEVICE)
		check(model.stored | EXISTS);
}

/* A command on the damaged store may fail, but must not make a part of it pass for the whole. */
void damage(const struct model *backup)
{
	struct command command = { .verb = READ };
	struct client client;
	const char *error;
	bool may_fail;

	locate(model.stored);
	may_fail = place == DEVICE ? damage_device(backup) : damage_directory(backup);
	if (one_in(2) && (place == DEVICE || !access(path_of(".grafite"), F_OK))) {
		const int run = new_run("csv");

		command = (struct command){ ADD, TOOL, .adds = run < 0 ? 0 : BIT(run) | EXISTS };
		if (place != DEVICE && one_in(2))
			command = (struct command){ SYNC, TOOL, .adds = PATTERN | EXISTS };
	}
	if (command.adds) {
		start(&client, &command, false);
		finish(&client, false);
		model.stored |= client.state == SUCCEEDED ? command.adds : 0;
	}
	error = try_check(model.stored, false);
	if (error && !may_fail)
		die("a read has failed, though the runs are known");
	if (error)
		follow_advice(error);
	else if (may_fail && (place == MODULE || !(model.stored & EXISTS)))
		mend_for_writers();
	if (try_check(model.stored, false))
		die("a read still fails");
}

/* Records of format 1, as docs/records-format.md has them. */
void write_old_records(void)
{
	must(!mkdir(path_of(".grafite"), 0755));
	for (int id = 1 + below(4); id; id--) {
		const int index = new_run("csv");
		const struct run *run = &model.runs[index];
		char text[MAX_TEXT];
		size_t size = spell_rows(run->rows, run->nr_rows, text);
		struct grafite_filter *filter = filter_of(text, size);
		struct __attribute__((packed)) {
			char magic[8];
			uint32_t crc, version, flags, keyspace;
			uint64_t id, inode, size;
			uint8_t ctime_and_types[14];
			uint16_t name_length;
		} record = { "GRAFRUN\x1a", .version = 1, .flags = 1,
			     .id = id,	    .size = size, .name_length = strlen(run->name) };
		const void *image = grafite_filter_image(filter, &size);
		struct stat file;
		FILE *out;

		must(!stat(path_of(run->name), &file));
		record.inode = file.st_ino;
		record.crc = crc32(crc32(0, (Bytef *)&record + 12, sizeof(record) - 12),
				   (const Bytef *)run->name, record.name_length);
		sprintf(text, ".grafite/0-%d.run", id);
		out = fopen(path_of(text), "w");
		must(out && fwrite(&record, sizeof(record), 1, out) && fputs(run->name, out) >= 0 &&
		     fwrite(image, size, 1, out) && !fclose(out));
		say("record %s in format 1", run->name);
		model.stored |= BIT(index) | EXISTS;
		grafite_filter_free(filter);
	}
}
