// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "support.hh"

static void empty_folder()
{
	for (const auto &entry : fs::directory_iterator("."))
		fs::remove_all(entry);
}

int main(int argc, char **argv)
{
	std::string folder = fs::temp_directory_path() / "grafite-rocksdb.XXXXXX";

	CHECK(mkdtemp(folder.data()));
	fs::current_path(folder);

	const int status = tap_main(argc, argv, all_cases.data(), all_cases.size(), empty_folder);

	fs::remove(folder);
	return status;
}
