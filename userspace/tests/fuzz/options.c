// SPDX-License-Identifier: MIT
/* The options of build, as an image's note has them. Each value goes to its own parser. */
#include "input/build-settings.h"
#include "fuzz.h"

static void write_seeds(void)
{
	WRITE_SEED("--type=bytes\0--cut=12\0--cut=\\x00+8\0--cut=/\0--cut=all\0--bits=7.25\0");
	WRITE_SEED("--type=time\0--fpr=1%\0--range=5min\0--resolution=1s\0--fences=4KiB\0");
	WRITE_SEED("--fit\0--tail=3\0--key=2\0--group=1\0--separator=tab\0--encoding=hex\0");
}

/* Parses the words, and gives them as they would be stored; or false if they are refused. */
static bool restate(struct text words, char **stored, size_t *length)
{
	struct build_settings settings = BUILD_SETTINGS_DEFAULTS;
	const struct option_spec table[] = { BUILD_OPTIONS(settings), {} };
	struct grafite_options options;
	FILE *stream;

	if (options_parse_words(table, words) || build_settings_resolve(&settings, &options))
		return false;
	if (settings.layout.key.name || settings.layout.group.name)
		return false;
	stream = open_memstream(stored, length);
	build_settings_put_words(&settings, stream);
	fclose(stream);
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *first = NULL, *second = NULL;
	size_t first_length, second_length;

	if (restate((struct text){ (const char *)data, size }, &first, &first_length)) {
		assert(restate((struct text){ first, first_length }, &second, &second_length));
		assert(first_length == second_length && !memcmp(first, second, first_length));
	}
	free(first);
	free(second);
	return 0;
}
