// SPDX-License-Identifier: MIT
/*
 * Usage: reader DIRECTORY module|embedded REQUESTS [FILES]
 *
 * Asks about empty ranges, each in a new view, as a daemon does. The ranges lie in the first 100
 * files of make_files(). With FILES it then asks all of that many, prints its process id, and stays
 * until its input ends. Its processor time goes to standard error, in nanoseconds.
 */
#include <err.h>
#include <grafite.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define KEYS_OF_TEN_FILES 1000000

static void must(int error)
{
	if (error)
		errx(EXIT_FAILURE, "%s", grafite_last_error());
}

static void ask(struct grafite_store *store, uint64_t first, uint64_t count, uint64_t groups)
{
	struct grafite_result *result = NULL;
	struct grafite_view *view;

	must(grafite_view_begin(store, &view));
	for (uint64_t i = first; i < first + count; i++) {
		const uint64_t lo = i % groups * KEYS_OF_TEN_FILES + i * 10000 % 990000 + 5000;
		const struct grafite_range range = grafite_range_of(0, lo, lo + 31);

		must(grafite_view_query(view, &range, 1, &result));
	}
	grafite_view_end(view);
	grafite_result_free(result);
}

int main(int argc, char **argv)
{
	struct grafite_store *store;
	struct timespec spent;
	char byte;

	if (argc < 4)
		errx(EXIT_FAILURE, "run this through `make bench-store`");
	must(grafite_store_open(argv[1], 0, strcmp(argv[2], "module") ? GRAFITE_STORE_EMBEDDED : 0,
				&store));
	for (uint64_t i = 0; i < strtoull(argv[3], NULL, 10); i++)
		ask(store, i, 1, 10);
	if (argc > 4) {
		const uint64_t groups = strtoull(argv[4], NULL, 10) / 10;

		ask(store, 0, groups, groups);
		printf("%d\n", getpid());
		fflush(stdout);
		while (read(STDIN_FILENO, &byte, 1) > 0)
			;
	}
	grafite_store_close(store);
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &spent);
	fprintf(stderr, "%lld\n", spent.tv_sec * 1000000000LL + spent.tv_nsec);
	return EXIT_SUCCESS;
}
