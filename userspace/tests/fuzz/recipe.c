// SPDX-License-Identifier: MIT
/* A recipe as an image's note has it, in either form. */
#include <grafite/recipe.h>
#include <string.h>

#include "fuzz.h"

static void write_seeds(void)
{
	WRITE_SEED(
		"--format=text\0--type=bytes\0--cut=12\0--cut=\\x00+8\0--cut=all\0--bits=7.250\0");
	WRITE_SEED("--format=sosd\0--type=time\0--fpr=0.01\0--range=5min\0--resolution=1s\0");
	WRITE_SEED("--format=text\0--fit\0--tail=3\0--key=2\0--group=1\0--separator=,\0--header\0");
	WRITE_SEED(
		"GRCP\1\0\2\1\1\2\1\2\5\1,\6\1\1\7\1\2\10\3day\13\1s\17\1\1\20\3\1\0\14\25\2\0\20");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct grafite_recipe first = { .size = sizeof(first) }, second = first;
	struct grafite_options options = { .size = sizeof(options) };
	char note[GRAFITE_MAX_RECIPE_SIZE], again[GRAFITE_MAX_RECIPE_SIZE];
	size_t length, length_again;

	if (grafite_recipe_decode(data, size, &first))
		return 0;
	assert(!grafite_recipe_encode(&first, note, &length));
	assert(!grafite_recipe_decode(note, length, &second));
	assert(!grafite_recipe_encode(&second, again, &length_again));
	assert(length == length_again && !memcmp(note, again, length));
	assert(!grafite_recipe_conflict(&first, &second));
	assert(!grafite_recipe_options(&first, &options));
	return 0;
}
