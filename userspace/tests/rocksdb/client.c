// SPDX-License-Identifier: MIT
/*
 * Usage: client plain|read-only|secondary|ttl|optimistic|pessimistic|destroy DIRECTORY
 *        client families|families-read-only|families-secondary DIRECTORY
 *
 * A program that knows nothing of the plug-in, on RocksDB's C API. It writes two tables if it may,
 * scans lists of which half are empty, and prints the rows found and the blocks touched.
 */
#include <err.h>
#include <rocksdb/c.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NR_LISTS 1000

static char *error;

static void check(void)
{
	if (error)
		errx(EXIT_FAILURE, "%s", error);
}

/* The rows go through a transaction if there is one. */
static void fill(rocksdb_t *db, rocksdb_transaction_t *transaction)
{
	for (int table = 0; table < 2; table++) {
		for (int list = table; list < NR_LISTS; list += 4) {
			char key[32];
			const int length = snprintf(key, sizeof(key), "%04d/row", list);

			if (transaction)
				rocksdb_transaction_put(transaction, key, length, "v", 1, &error);
			else
				rocksdb_put(db, rocksdb_writeoptions_create(), key, length, "v", 1,
					    &error);
			check();
		}
		if (!transaction)
			rocksdb_flush(db, rocksdb_flushoptions_create(), &error);
	}
	if (transaction)
		rocksdb_transaction_commit(transaction, &error);
	check();
}

static void scan(rocksdb_t *db, rocksdb_transaction_t *transaction)
{
	rocksdb_readoptions_t *options = rocksdb_readoptions_create();
	rocksdb_perfcontext_t *counts = rocksdb_perfcontext_create();
	int nr_rows = 0;

	rocksdb_set_perf_level(rocksdb_enable_count);
	rocksdb_perfcontext_reset(counts);
	for (int list = 0; list < NR_LISTS; list++) {
		rocksdb_iterator_t *rows;
		char begin[32], end[32];
		const int length = snprintf(begin, sizeof(begin), "%04d/", list);

		snprintf(end, sizeof(end), "%04d0", list);
		rocksdb_readoptions_set_iterate_upper_bound(options, end, length);
		rows = transaction ? rocksdb_transaction_create_iterator(transaction, options) :
				     rocksdb_create_iterator(db, options);
		for (rocksdb_iter_seek(rows, begin, length); rocksdb_iter_valid(rows);
		     rocksdb_iter_next(rows))
			nr_rows++;
		rocksdb_iter_destroy(rows);
	}
	printf("%d %ju\n", nr_rows,
	       (uintmax_t)(rocksdb_perfcontext_metric(counts, rocksdb_block_read_count) +
			   rocksdb_perfcontext_metric(counts, rocksdb_block_cache_hit_count)));
}

static rocksdb_transaction_t *begin(const char *kind, rocksdb_options_t *options, const char *name)
{
	rocksdb_writeoptions_t *writing = rocksdb_writeoptions_create();
	rocksdb_optimistictransactiondb_t *optimistic;
	rocksdb_transactiondb_t *pessimistic;

	if (!strcmp(kind, "optimistic")) {
		optimistic = rocksdb_optimistictransactiondb_open(options, name, &error);
		check();
		return rocksdb_optimistictransaction_begin(
			optimistic, writing, rocksdb_optimistictransaction_options_create(), NULL);
	}
	pessimistic = rocksdb_transactiondb_open(options, rocksdb_transactiondb_options_create(),
						 name, &error);
	check();
	return rocksdb_transaction_begin(pessimistic, writing, rocksdb_transaction_options_create(),
					 NULL);
}

static rocksdb_t *open_families(const char *kind, const rocksdb_options_t *options,
				const char *name)
{
	static const char *const names[] = { "default" };
	rocksdb_column_family_handle_t *handle;
	rocksdb_t *db;

	if (!strcmp(kind, "families-read-only"))
		db = rocksdb_open_for_read_only_column_families(options, name, 1, names, &options,
								&handle, 0, &error);
	else if (!strcmp(kind, "families-secondary"))
		db = rocksdb_open_as_secondary_column_families(options, name, "secondary", 1, names,
							       &options, &handle, &error);
	else
		db = rocksdb_open_column_families(options, name, 1, names, &options, &handle,
						  &error);
	check();
	rocksdb_column_family_handle_destroy(handle);
	return db;
}

int main(int argc, char **argv)
{
	rocksdb_options_t *options = rocksdb_options_create();
	const char *kind = argv[1], *name = argv[2];
	rocksdb_transaction_t *transaction = NULL;
	rocksdb_t *db = NULL;
	char *files;

	if (argc != 3)
		errx(EXIT_FAILURE, "name a kind of database and its directory");
	rocksdb_options_set_create_if_missing(options, !strstr(kind, "read-only"));
	if (!strcmp(kind, "destroy"))
		rocksdb_destroy_db(options, name, &error);
	else if (!strcmp(kind, "plain"))
		db = rocksdb_open(options, name, &error);
	else if (!strcmp(kind, "read-only"))
		db = rocksdb_open_for_read_only(options, name, 0, &error);
	else if (!strcmp(kind, "secondary"))
		db = rocksdb_open_as_secondary(options, name, "secondary", &error);
	else if (strstr(kind, "families"))
		db = open_families(kind, options, name);
	else if (!strcmp(kind, "ttl"))
		db = rocksdb_open_with_ttl(options, name, 0, &error);
	else
		transaction = begin(kind, options, name);
	check();
	if (!db && !transaction)
		return EXIT_SUCCESS;

	files = db ? rocksdb_property_value(db, "rocksdb.total-sst-files-size") : NULL;
	if (!files || !strcmp(files, "0"))
		fill(db, transaction);
	scan(db, transaction);
	if (db)
		rocksdb_close(db);
	return EXIT_SUCCESS;
}
