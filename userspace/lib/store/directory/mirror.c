// SPDX-License-Identifier: MIT
#include "mirror.h"

#include <unistd.h>

#include "lib/kernel/transaction.h"

/* It keeps its recipe. Its keys must go, since nothing tells who may learn them. */
static int stage_stale(struct grafite_transaction *transaction, const struct gf_records *records,
		       const struct gf_member *member)
{
	const struct grafite_place place = { .id = member->id, .length = member->seen.size };
	const struct grafite_options options = {
		.size = sizeof(options),
		.key_type = records->head.key_type,
		.group_type = records->head.group_type,
		.note = grafite_bytes_data(gf_member_recipe(member)),
		.note_size = gf_member_recipe(member).length,
	};
	struct grafite_filter *keyless;
	int err = gf_build_keyless(&options, &keyless);

	if (err)
		return err;
	grafite_attach_file(transaction, -1, member->name);
	err = grafite_add(transaction, &place, keyless, GRAFITE_ADD_STALE);
	grafite_filter_free(keyless);
	return err;
}

static int stage_file(struct grafite_transaction *transaction, const struct gf_member *member,
		      const struct grafite_filter *filter, int fd, bool seal)
{
	const struct grafite_place place = { .id = member->id, .length = member->seen.size };
	int err;

	grafite_attach_file(transaction, fd, member->name);
	err = grafite_add(transaction, &place, filter, seal ? 0 : GRAFITE_ADD_WATCH);
	if (err)
		grafite_unstage(transaction, member->id);
	return err;
}

/* -ETXTBSY if the member has to come in stale. */
static int stage_fresh(struct grafite_transaction *transaction, const struct gf_records *records,
		       const struct gf_member *member)
{
	const struct gf_directory *directory = records->folder.directory;
	const struct grafite_filter *filter = gf_shelf_filter(records->shelf, &member->filter);
	const int fd = filter ? gf_open_member(directory, member->name) : -1;
	struct gf_identity now;
	int err = -EPERM;

	if (fd < 0)
		return -ETXTBSY;
	if (member->flags & GF_ADDED)
		err = stage_file(transaction, member, filter, fd, true);
	/* Only its owner can seal a file. */
	if (err == -EPERM)
		err = stage_file(transaction, member, filter, fd, false);
	/* The module sees any change from here on, and the ctime tells of an earlier one. */
	if (!err && !(gf_identify(directory, fd, "", &now) &&
		      gf_is_unchanged(&member->seen, &now, records->head.is_immutable)))
		err = grafite_unstage(transaction, member->id) ?: -ETXTBSY;
	close(fd);
	return err == -ERANGE || err == -EBUSY ? -ETXTBSY : err;
}

static int stage(struct grafite_transaction *transaction, const struct gf_records *records,
		 const struct gf_member *member)
{
	const int err = gf_member_is_fresh(member) ? stage_fresh(transaction, records, member) :
						     -ETXTBSY;

	return err == -ETXTBSY ? stage_stale(transaction, records, member) : err;
}

static int commit(struct grafite_transaction *transaction, const struct gf_records *records,
		  uint32_t flags)
{
	for (;;) {
		int err = gf_commit(transaction, flags, NULL);
		const struct gf_member *written = gf_records_find(records,
								  grafite_culprit(transaction));

		if (err != -EBUSY || !written)
			return err;
		err = grafite_unstage(transaction, written->id);
		if (!err)
			err = stage_stale(transaction, records, written);
		if (err)
			return err;
	}
}

static int copy(const struct gf_records *records, bool is_whole)
{
	const struct grafite_store *store = &records->folder.directory->store;
	const uint64_t *dropped = records->dropped.items;
	struct grafite_transaction *transaction;
	int err = grafite_begin(store->device, store->keyspace, &transaction);

	if (err)
		return err;
	transaction->tag = records->head.tag;
	transaction->is_recorded = true;
	/* If a drop fails, so does the commit. */
	for (size_t i = 0; i < records->dropped.count && !is_whole; i++)
		grafite_drop(transaction, dropped[i]);
	gf_for_each_member(member, records) {
		if (err || !(is_whole || member->is_changed))
			continue;
		if (!is_whole && member->is_recorded)
			grafite_drop(transaction, member->id);
		err = stage(transaction, records, member);
	}
	if (!err)
		err = commit(transaction, records, is_whole ? GRAFITE_COMMIT_REPLACE : 0);
	grafite_end(transaction);
	return err;
}

void gf_mirror_update(const struct gf_records *records, uint64_t base_tag)
{
	const struct gf_directory *directory = records->folder.directory;
	struct grafite_ioc_commit removal = {
		.size = sizeof(removal),
		.flags = GRAFITE_COMMIT_REMOVE,
		.keyspace = directory->store.keyspace,
	};

	/* A program that asks the module by itself must not find an outdated copy. */
	if (directory->store.device &&
	    (!records->head.version || copy(records, !gf_peek(directory, base_tag).version)))
		gf_call(directory->store.device->handle, GRAFITE_IOC_COMMIT, &removal);
}

int gf_mirror_commit(struct gf_edit *edit)
{
	const struct gf_hold loaded = gf_peek(edit->records.folder.directory, edit->base_tag);
	int err = 0;

	if (gf_edit_is_needed(edit))
		err = gf_edit_prepare(edit) ?: gf_edit_publish(edit);
	else if (loaded.version || loaded.is_denied)
		return 0;
	if (!err)
		gf_mirror_update(&edit->records, edit->base_tag);
	return err;
}
