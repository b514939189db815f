// SPDX-License-Identifier: MIT
#include <grafite.h>
#include <locale.h>
#include <signal.h>

#include "commands/commands.h"
#include "output/report.h"

/* In the order of --help. */
static const struct command *const commands[] = {
	&cmd_sync,  &cmd_add,	    &cmd_read,	 &cmd_query,  &cmd_drop,   &cmd_compact,
	&cmd_list,  &cmd_keyspaces, &cmd_verify, &cmd_repair, &cmd_format, &cmd_open,
	&cmd_close, &cmd_status,    &cmd_load,	 &cmd_scan,   &cmd_build,  &cmd_probe,
	&cmd_dump,  &cmd_tune,	    &cmd_plan,	 NULL,
};

static void print_overview(FILE *stream)
{
	fputs("Usage: grafitectl COMMAND [OPTION...] [ARGUMENT...]\n\n"
	      "Finds the rows of a key range in a directory or on a dm-grafite device, and reads\n"
	      "only the blocks that can hold them.\n\nCommands:\n",
	      stream);
	for (size_t i = 0; commands[i]; i++)
		fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
	fputs("\nExample:\n"
	      "  grafitectl sync orders --match '*.csv' --key order_id\n"
	      "  grafitectl read orders 1000 1999 --rows\n\n"
	      "Exit status: 0 done, 1 bad arguments or input, 2 no permission, 3 out of\n"
	      "memory, 4 wrong device, 5 busy, 6 no complete answer.\n\n"
	      "See 'grafitectl COMMAND --help', 'grafitectl --version' and grafitectl(8).\n",
	      stream);
}

static enum status run(int argc, char **argv)
{
	char help[] = "--help";

	if (!argc) {
		print_overview(stderr);
		return STATUS_INPUT;
	}
	if (!strcmp(argv[0], "help") && argc == 2) {
		argv[0] = argv[1];
		argv[1] = help;
	}
	if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help")) {
		print_overview(stdout);
		return STATUS_OK;
	}
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "-V")) {
		printf("grafitectl %s\n", grafite_version());
		return STATUS_OK;
	}
	for (size_t i = 0; commands[i]; i++)
		if (!strcmp(argv[0], commands[i]->name))
			return command_run(commands[i], argc, argv);
	return fail(STATUS_INPUT, "unknown command '%s': see 'grafitectl --help'", argv[0]);
}

int main(int argc, char **argv)
{
	/* Output is UTF-8 in every locale, so that scripts see the same bytes. */
	setlocale(LC_CTYPE, "C.UTF-8");
	setvbuf(stderr, NULL, _IOLBF, 0);
	/* A limit on file sizes is then an error like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	return run(argc - 1, argv + 1) ?: report_flush();
}
