// SPDX-License-Identifier: MIT
/*
 * The module's own commits, for programs that make them without a store. In a directory they go
 * into the records too: the next load of those would otherwise undo them.
 */
#include <fcntl.h>
#include <unistd.h>

#include "admit.h"
#include "format.h"
#include "hold.h"
#include "lib/kernel/transaction.h"
#include "open.h"

/* A label need not be a path, and the file need not be below the directory. */
static const char *name_of(const struct gf_directory *directory, const struct gf_noted_add *add,
			   char below[PATH_MAX])
{
	const int fd = add->path ? open(add->path, O_PATH | O_CLOEXEC) : -1;
	const bool is_below = fd >= 0 && !gf_name_of(directory, fd, below);

	if (fd >= 0)
		close(fd);
	if (is_below)
		return below;
	return add->label && gf_is_member_name(add->label) ? add->label : "(no name)";
}

static int take_add(struct gf_edit *edit, const struct gf_noted_add *add)
{
	const struct gf_directory *directory = edit->records.folder.directory;
	struct grafite_filter *filter = NULL;
	struct gf_member *member;
	char below[PATH_MAX];
	int err = gf_records_add(&edit->records, name_of(directory, add, below), &add->id, &member);

	if (err)
		return err;
	member->flags = GF_ADDED;
	if (!gf_identify(directory, directory->fd, member->name, &member->seen) ||
	    member->seen.inode != add->inode || !add->image)
		return 0;
	/* The module has had it sealed since the add, or else its commit fails. */
	gf_settle(&member->seen);
	err = grafite_filter_open(add->image, add->image_size, &filter, NULL);
	if (!err)
		err = gf_edit_set_filter(edit, member, filter);
	grafite_filter_free(filter);
	return err;
}

static void remove_member(struct gf_records *records, uint64_t id)
{
	struct gf_member *member = gf_records_find(records, id);

	if (member)
		member->flags |= GF_REMOVED;
}

static int apply(struct gf_edit *edit, const struct grafite_transaction *transaction,
		 uint32_t flags)
{
	const struct gf_noted_add *adds = transaction->adds.items;
	const uint64_t *drops = transaction->drops.items;
	struct gf_records *records = &edit->records;
	int err;

	gf_for_each_member(member, records)
		if (flags & GRAFITE_COMMIT_REPLACE)
			member->flags |= GF_REMOVED;
	for (size_t i = 0; i < transaction->drops.count; i++)
		remove_member(records, drops[i]);
	/* After a mount, a program adds its runs again. */
	for (size_t i = 0; i < transaction->adds.count; i++)
		remove_member(records, adds[i].id);
	err = gf_records_prune(records);
	if (!err && transaction->adds.count && gf_is_blank(records)) {
		records->head.key_type = adds->key_type;
		records->head.group_type = adds->group_type;
		records->head.recipe = (struct grafite_bytes){};
	}
	for (size_t i = 0; i < transaction->adds.count && !err; i++) {
		const bool agrees = adds[i].key_type == records->head.key_type &&
				    adds[i].group_type == records->head.group_type;

		err = agrees ? take_add(edit, &adds[i]) : -EDOM;
	}
	records->head.stamps.count = 0;
	return err;
}

static bool is_loaded(const struct grafite_transaction *transaction)
{
	struct grafite_ioc_hold peek = { sizeof(peek), GRAFITE_HOLD_PEEK,
					 .keyspace = transaction->keyspace };

	return gf_call(transaction->handle, GRAFITE_IOC_HOLD, &peek) != -ENODATA;
}

static int commit_both(struct gf_edit *edit, struct grafite_transaction *transaction,
		       uint32_t flags, uint64_t *version)
{
	struct gf_records *records = &edit->records;
	const bool is_whole = flags & (GRAFITE_COMMIT_REPLACE | GRAFITE_COMMIT_REMOVE);
	const bool is_copy = is_whole ||
			     gf_peek(records->folder.directory, edit->base_tag).version ||
			     (!records->members.count && !is_loaded(transaction));
	const bool exists = records->state != GF_RECORDS_NONE;
	int err = 0;

	if (records->state == GF_RECORDS_DAMAGED && !is_whole)
		return gf_records_check(records);
	if (flags & GRAFITE_COMMIT_REMOVE)
		err = gf_edit_prepare_removal(edit);
	else
		err = apply(edit, transaction, flags);
	/* The module names the culprit, if it has the other runs. */
	if (err == -EDOM && is_copy)
		return gf_commit(transaction, flags, version) ?: err;
	if (!err && !(flags & GRAFITE_COMMIT_REMOVE))
		err = gf_edit_prepare(edit);
	if (err)
		return err;
	transaction->tag = is_copy ? records->head.tag : 0;
	err = gf_commit(transaction, flags, version);
	transaction->tag = 0;
	if (err == -ENODATA && exists && (flags & GRAFITE_COMMIT_REMOVE))
		err = 0;
	return err ?: gf_edit_publish(edit);
}

int grafite_commit(struct grafite_transaction *transaction, uint32_t flags, uint64_t *version)
{
	const int top = transaction->device->data;
	struct grafite_store *store;
	struct gf_edit edit;
	int err;

	if (!transaction->device->is_directory || transaction->error)
		return gf_commit(transaction, flags, version);
	/* Only the owner may commit, and nobody else is to make the folder. */
	err = gf_check_owner(transaction);
	if (!err)
		err = gf_directory_store_open(top, ".", transaction->keyspace, GRAFITE_STORE_WRITE,
					      &store);
	if (err)
		return err;
	err = gf_edit_begin(&edit, gf_directory_of(store), true);
	if (!err)
		err = commit_both(&edit, transaction, flags, version);
	/* Nothing there can change, and a program that has no records loads its runs by itself. */
	else if (err == -EROFS && faccessat(top, GF_FOLDER, F_OK, 0))
		err = gf_commit(transaction, flags, version);
	gf_edit_end(&edit);
	gf_records_free(&edit.records);
	grafite_store_close(store);
	return err;
}

int grafite_remove_keyspace(struct grafite_device *device, uint32_t keyspace)
{
	struct grafite_transaction *transaction;
	int err = grafite_begin(device, keyspace, &transaction);

	if (err)
		return err;
	err = grafite_commit(transaction, GRAFITE_COMMIT_REMOVE, NULL);
	grafite_end(transaction);
	return err;
}
