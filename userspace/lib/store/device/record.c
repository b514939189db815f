// SPDX-License-Identifier: MIT
#include "record.h"

bool gf_is_missing(const struct gf_device_store *store, uint32_t keyspace)
{
	struct grafite_keyspace found = {};
	struct grafite_ioc_keyspaces call = {
		.size = sizeof(call),
		.first = keyspace,
		.keyspaces = gf_pointer(&found),
		.max_keyspaces = 1,
		.keyspace_stride = sizeof(found),
	};

	if (!gf_has_lost_runs(&store->info))
		return false;
	if (!gf_call(store->common.device->handle, GRAFITE_IOC_KEYSPACES, &call) &&
	    call.nr_keyspaces && found.number == keyspace)
		return found.flags & GRAFITE_KEYSPACE_DAMAGED;
	return store->info.log_state != GRAFITE_LOG_DAMAGED;
}

/* A run that the roster does not know is taken to be the store's if it has a recipe. */
static int survey_run(const struct gf_device_store *store, const struct gf_device_run *run,
		      const struct gf_list *old, struct gf_list *list)
{
	const struct gf_entry *known = gf_list_find(old, run->keyspace, run->place.id);
	const struct grafite_ioc_describe *details;
	struct grafite_description *description;
	struct gf_stored_entry entry;
	int err = grafite_describe(store->common.device, run->keyspace, 0, run->place.id,
				   &description);

	/* It was dropped past the store just now, so this list will not come into force. */
	if (err)
		return err == -ENOENT || err == -ENODATA ? 0 : gf_device_fail(&store->common, err);
	details = description->details;
	entry = gf_run_entry(run->keyspace, &run->place,
			     (struct gf_types){ details->key_type, details->group_type });
	entry.crc = htole32(details->data_crc);
	if (details->has_data_crc && details->data_length == run->place.length)
		entry.flags = GF_ENTRY_HAS_CRC;
	if (!gf_is_recipe(description->note))
		description->note.length = 0;
	if (known && known->stored->offset == entry.offset)
		entry.flags |= known->stored->flags & GF_ENTRY_PLACED;
	else if (description->note.length)
		entry.flags |= GF_ENTRY_PLACED;
	err = gf_list_add(list, entry, description->note);
	grafite_description_free(description);
	return err;
}

int gf_list_all_runs(struct gf_device_store *store, struct gf_list *list, uint32_t *flags)
{
	struct gf_list old = {};
	int err = gf_roster_read(&store->roster, &old.bytes) ?: gf_list_resolve(&old);

	gf_for_each_run(run, &store->runs)
		if (!err && !run->is_new)
			err = survey_run(store, run, &old, list);
	gf_for_each_entry(entry, &old)
		if (!err && gf_is_missing(store, le32toh(entry->stored->keyspace)))
			err = gf_list_add(list, *entry->stored, entry->recipe);
	*flags = gf_has_lost_runs(&store->info) ? store->roster.flags : 0;
	gf_list_free(&old);
	return err ?: gf_list_resolve(list);
}

/* Gives 1 if the roster's place is the store's to write, and otherwise 0 or a negative errno. */
static int may_write(struct gf_device_store *store, bool overwrite)
{
	const struct gf_roster *roster = &store->roster;
	const uint64_t size = roster->end - roster->start;
	uint64_t blank;

	if (!size || store->has_filesystem || store->info.log_state == GRAFITE_LOG_DETACHED)
		return 0;
	if (gf_runs_find(&store->runs, roster->start, size))
		return 0;
	if (roster->exists || overwrite)
		return 1;
	return gf_io_count_blank(&store->io, roster->start, size, &blank) ?: blank == size;
}

static int rewrite(struct gf_device_store *store)
{
	struct gf_roster *roster = &store->roster;
	struct gf_list list = {};
	uint32_t flags;
	int err = gf_list_all_runs(store, &list, &flags);

	/* The head comes first, since half a roster would pass for someone else's data. */
	if (!err && !roster->exists) {
		gf_for_each_entry(entry, &list) {
			const struct grafite_place place = gf_entry_place(entry);

			if (entry->stored->flags & GF_ENTRY_PLACED)
				gf_roster_claim(roster, place.offset,
						gf_whole_blocks(place.offset + place.length));
		}
		err = gf_roster_save(roster) ?: gf_io_flush(roster->io);
		roster->spare = !roster->spare;
	}
	if (!err)
		err = gf_roster_replace(roster, &list.bytes, store->info.history, flags);
	gf_list_free(&list);
	return err;
}

/* Gives what may_write() does. */
static int prepare(struct gf_device_store *store, bool overwrite)
{
	const struct gf_roster *roster = &store->roster;
	const int ret = may_write(store, overwrite);
	const bool is_in_doubt = roster->head.flags && !gf_has_lost_runs(&store->info);

	if (ret > 0 && (!roster->is_current || is_in_doubt))
		return rewrite(store) ?: 1;
	return ret;
}

int gf_record_all(struct gf_device_store *store, bool overwrite)
{
	const int ret = prepare(store, overwrite);

	return ret < 0 ? ret : 0;
}

int gf_record_claim(struct gf_device_store *store, uint64_t offset, uint64_t length)
{
	int ret = prepare(store, false);

	/* After a lost log, it would be taken to list all that the store has placed. */
	if (!ret && store->roster.exists && !(store->roster.flags & GF_ROSTER_PARTIAL))
		return gf_fail(
			-EINVAL,
			"%s: an extent or a filesystem reaches into the roster, from byte %" PRIu64
			" on, so no run can be listed there: repair such an extent with its true --length",
			store->common.name, store->roster.start);
	if (ret <= 0)
		return ret;
	gf_roster_claim(&store->roster, offset, gf_whole_blocks(offset + length));
	ret = gf_roster_save(&store->roster);
	/* A power cut may keep the bytes and lose the claim. That much is worth a flush. */
	return !ret && length >= GF_IO_SIZE ? gf_io_flush(&store->io) : ret;
}

int gf_record_change(struct gf_device_store *store, const struct gf_list *change, uint64_t tag)
{
	struct gf_roster *roster = &store->roster;
	int ret = prepare(store, false);

	if (ret > 0 && roster->is_current && !gf_roster_has_room(roster, change->bytes.count))
		ret = rewrite(store) ?: 1;
	if (ret <= 0 || !roster->is_current)
		return ret ?: 1;
	if (!gf_roster_has_room(roster, change->bytes.count)) {
		roster->head.flags = htole32(GF_ROSTER_PARTIAL);
		return gf_roster_save(roster) ?: 1;
	}
	ret = gf_roster_append(roster, &change->bytes, store->info.history + tag);
	/* The commit flushes it. But with no log to go by, a label may count before that. */
	return !ret && gf_has_lost_runs(&store->info) ? gf_io_flush(&store->io) : ret;
}
