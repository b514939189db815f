// SPDX-License-Identifier: MIT
#include <errno.h>
#include <grafite.h>
#include <string.h>

static const char *const meanings[] = {
	[E2BIG] = "a limit on size or count is passed",
	[EAGAIN] = "the keyspace keeps changing",
	[EBADMSG] = "the filter image is damaged, or is no image",
	[EBUSY] = "a staged extent was written to, or still is",
	[ECANCELED] = "the version or epoch is not the required one",
	[EDOM] = "the key types differ from the keyspace's",
	[EDQUOT] = "the device's max_memory is used up",
	[EEXIST] = "the extent id is taken",
	[EIDRM] = "the extent's label names another file now, or none",
	[EILSEQ] = "the data is not what the filter was built from",
	[EMEDIUMTYPE] = "the directory is on neither ext4 nor XFS",
	[ENODATA] = "no filters are loaded in the keyspace",
	[ENODEV] = "not a grafite device",
	[ENOLCK] = "there is no such hold on the keyspace",
	[ENOMSG] = "the filter has no checksum of its data",
	[ENOPKG] = "the dm-grafite module is not loaded",
	[ENOPROTOOPT] = "the loaded dm-grafite module is older than the library",
	[EPROTONOSUPPORT] = "the filter image is of a later format version",
	[ESTALE] = "the device's table was replaced",
	[ETXTBSY] = "the file is open for writing",
	[EUCLEAN] = "an extent is stale or unknown",
};

const char *grafite_strerror(int error)
{
	unsigned int number = -(unsigned int)error;
	const char *text = number < sizeof(meanings) / sizeof(*meanings) ? meanings[number] : NULL;

	if (!text)
		text = strerrordesc_np((int)number);
	return text ? text : "unknown error";
}
