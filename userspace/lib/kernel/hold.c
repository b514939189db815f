// SPDX-License-Identifier: MIT
/* Holds, and the retries that use them. */
#include "device.h"

#define ATTEMPTS 1000

int grafite_hold(struct grafite_device *device, uint32_t keyspace, uint64_t *hold,
		 uint64_t *version)
{
	struct grafite_ioc_hold call = { .size = sizeof(call), .keyspace = keyspace };
	const int err = gf_call(device->handle, GRAFITE_IOC_HOLD, &call);

	if (err)
		return err;
	*hold = call.hold;
	if (version)
		*version = call.version;
	return 0;
}

int grafite_release(struct grafite_device *device, uint64_t hold)
{
	struct grafite_ioc_release call = { .size = sizeof(call), .hold = hold };

	return gf_call(device->handle, GRAFITE_IOC_RELEASE, &call);
}

int gf_with_retries(struct grafite_device *device, uint32_t keyspace,
		    int (*attempt)(void *context, uint64_t hold), void *context)
{
	int err = attempt(context, 0);

	for (int i = 1; i < ATTEMPTS && err == -EAGAIN; i++) {
		uint64_t hold = 0;

		/* Where no hold is to be had, race the commits. */
		grafite_hold(device, keyspace, &hold, NULL);
		err = attempt(context, hold);
		if (hold)
			grafite_release(device, hold);
	}
	return err;
}
