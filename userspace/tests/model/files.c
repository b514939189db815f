// SPDX-License-Identifier: MIT
#include <sys/mman.h>
#include <zlib.h>

#include "model.h"

#define MAPPED (MAX_ROWS * ROW_SIZE)

/* A writer that stays. Its mapping keeps the file open, and may change it with no new ctime. */
static char *mapping;
static int mapped = -1;

/* The last two paths stay valid. A device's runs come from files beside it. */
const char *path_of(const char *name)
{
	static char paths[2][128];
	static int turn;

	sprintf(paths[turn ^= 1], "%s/%s", place == DEVICE ? "input" : store_path, name);
	return paths[turn];
}

void write_run(const struct run *run)
{
	char text[MAPPED + 1];
	gzFile file = gzopen(path_of("new"), run->is_gzip ? "w" : "wT");

	must(file && gzwrite(file, text, spell_rows(run->rows, run->nr_rows, text)) &&
	     !gzclose(file) && !rename(path_of("new"), path_of(run->name)));
}

void close_writer(void)
{
	if (mapped >= 0)
		munmap(mapping, MAPPED);
	mapped = -1;
}

void remove_files(struct run *run)
{
	if (run - model.runs == mapped)
		close_writer();
	if (*run->link)
		unlink(path_of(run->link));
	if (*run->name)
		unlink(path_of(run->name));
	*run->link = '\0';
	run->is_private = false;
}

/* The module seals a file that was added. No other may refuse a writer. */
static int open_to_write(int index)
{
	const struct run *run = &model.runs[index];
	const int fd = run->is_gzip ? -1 :
				      open(path_of(*run->link ? run->link : run->name), O_RDWR);

	must(fd >= 0 || run->is_gzip ||
	     (errno == ETXTBSY && place == MODULE && !(model.logs & BIT(index))));
	return fd;
}

/* The bytes reach the disk, and nothing forces the new ctime there. */
static bool write_row(int index, uint32_t at)
{
	const int fd = open_to_write(index);
	struct run *run = &model.runs[index];
	char text[ROW_SIZE + 1];

	if (fd < 0)
		return false;
	say("%s %s", at == run->nr_rows ? "append to" : "overwrite", run->name);
	run->nr_rows += at == run->nr_rows;
	run->rows[at] = new_row();
	must(pwrite(fd, text, spell_rows(&run->rows[at], 1, text), at * ROW_SIZE) == ROW_SIZE);
	must(!sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE_AND_WAIT) && !close(fd));
	return true;
}

bool overwrite(int index)
{
	return write_row(index, below(model.runs[index].nr_rows));
}

static void write_by_mapping(int index)
{
	const int fd = mapped == index ? -1 : open_to_write(index);
	struct run *run = &model.runs[index];
	const uint32_t at = below(run->nr_rows);
	char text[ROW_SIZE + 1];

	if (fd >= 0) {
		close_writer();
		mapping = mmap(NULL, MAPPED, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		must(mapping != MAP_FAILED && !close(fd));
		mapped = index;
	}
	if (mapped != index)
		return;
	run->rows[at] = new_row();
	memcpy(mapping + at * ROW_SIZE, text, spell_rows(&run->rows[at], 1, text));
	if (one_in(3))
		close_writer();
	say("overwrite %s by a mapping%s", run->name, mapped < 0 ? "" : " that stays");
}

static void replace(struct run *run, bool compresses)
{
	say("%s %s", compresses ? "gzip" : "rewrite", run->name);
	remove_files(run);
	if (compresses)
		strcat(run->name, ".gz");
	else
		run->rows[below(run->nr_rows)] = new_row();
	run->is_gzip |= compresses;
	write_run(run);
}

/* As logrotate's copytruncate: the old log's rows go to the new file, and it gets others. */
static void trade_rows(struct run *old, struct run *run)
{
	const int fd = open_to_write((int)(old - model.runs));
	const struct run fresh = *run;
	char text[MAPPED + 1];

	say("copy %s, and truncate it", old->name);
	memcpy(run->rows, old->rows, sizeof(run->rows));
	run->nr_rows = old->nr_rows;
	write_run(run);
	memcpy(old->rows, fresh.rows, sizeof(old->rows));
	old->nr_rows = fresh.nr_rows;
	must(!ftruncate(fd, 0) && write(fd, text, spell_rows(old->rows, old->nr_rows, text)) > 0 &&
	     !close(fd));
}

/* The new log may take the name of @old, as in a rotation. */
static void new_log(struct run *old)
{
	const int index = new_run("log");
	struct run *run;
	char name[64];

	if (index < 0)
		return;
	run = &model.runs[index];
	model.logs |= BIT(index);
	/* A read that is under way notices only a file that is shorter than it was. */
	if (old && !old->is_gzip && run->nr_rows < old->nr_rows && one_in(2)) {
		trade_rows(old, run);
	} else if (old && !old->is_gzip) {
		must(!renameat2(AT_FDCWD, path_of(old->name), AT_FDCWD, path_of(run->name),
				RENAME_EXCHANGE));
		say("rotate %s", old->name);
		strcpy(name, old->name);
		strcpy(old->name, run->name);
		strcpy(run->name, name);
	}
	say("create %s", run->name);
}

void rename_added(void)
{
	const int index = pick(model.stored);
	struct run *run = &model.runs[index < 0 ? 0 : index];
	char name[sizeof(run->name)];

	if (index < 0 || *run->link)
		return;
	/* Only a file that the store has seen under its old name can be followed. */
	locate(BIT(index));
	sprintf(name, "%smoved%" PRIu32, strchr(run->name, '/') ? "sub/" : "",
		below(SERIALS) * NR_RUNS + index);
	say("rename %s to %s", run->name, name);
	must(!rename(path_of(run->name), path_of(name)));
	strcpy(run->name, name);
	check(model.stored);
	locate(BIT(index));
}

void change_a_file(void)
{
	const int index = pick((model.stored | model.logs) &
			       (mapped >= 0 && one_in(2) ? BIT(mapped) : RUNS));
	struct run *run = index < 0 ? NULL : &model.runs[index];
	const bool is_log = run && (model.logs & BIT(index));

	switch (!run || !model.logs ? 0 : index == mapped && one_in(2) ? 4 : below(11)) {
	case 0:
	case 1:
		new_log(is_log && one_in(2) ? run : NULL);
		break;
	case 2:
		write_row(index, run->nr_rows - (run->nr_rows == MAX_ROWS));
		break;
	case 3:
		overwrite(index);
		break;
	case 4:
	case 5:
		write_by_mapping(index);
		break;
	case 6:
		replace(run, is_log && !run->is_gzip && one_in(2));
		break;
	case 7:
		if (!*run->link) {
			sprintf(run->link, "link%d%s", index, is_log && one_in(2) ? ".log" : "");
			say("link %s to %s", run->name, run->link);
			must(!link(path_of(run->name), path_of(run->link)));
		}
		break;
	case 8:
		run->is_private = one_in(3);
		say("chmod %s %s", run->is_private ? "600" : "644", run->name);
		must(!chmod(path_of(run->name), run->is_private ? 0600 : 0644));
		break;
	default:
		/* One log stays, so that a read shows whether the store has the pattern. */
		if (is_log && model.logs != BIT(index)) {
			say("delete %s", run->name);
			remove_files(run);
			*run->name = '\0';
			model.logs &= ~BIT(index);
		}
	}
}
