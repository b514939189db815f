// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "experiment.h"

static const struct {
	const char *name;
	void (*run)(const struct settings *settings);
	int nr_operands;
	const char *operands;
} experiments[] = {
	{ "rates", run_rates, 0, "" },
	{ "correlation", run_correlation, 0, "" },
	{ "bits", run_bits, 0, "" },
	{ "seeds", run_seeds, 1, " GEOIP" },
	{ "fitted", run_fitted, 1, " GEOIP" },
	{ "tailless", run_tailless, 1, " GEOIP" },
	{ "store", run_store, 0, "" },
	{ "prefixes", run_prefixes, 0, "" },
	{ "levels", run_levels, 0, "" },
	{ "disk", run_disk, 2, " DEVICE BACKING-STAT  (overwrites DEVICE)" },
};

int main(int argc, char **argv)
{
	const bool quick = argc > 1 && !strcmp(argv[1], "--quick");
	char **name = argv + 1 + quick;

	for (size_t i = 0; i < ARRAY_SIZE(experiments); i++) {
		if (argc != 2 + quick + experiments[i].nr_operands ||
		    strcmp(*name, experiments[i].name) != 0)
			continue;
		experiments[i].run(&(struct settings){ quick, name + 1 });
		return fflush(stdout) || anything_missed() ? EXIT_FAILURE : EXIT_SUCCESS;
	}
	fputs("Usage:\n", stderr);
	for (size_t i = 0; i < ARRAY_SIZE(experiments); i++)
		fprintf(stderr, "  experiment [--quick] %s%s\n", experiments[i].name,
			experiments[i].operands);
	return EXIT_FAILURE;
}
