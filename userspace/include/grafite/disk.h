/* SPDX-License-Identifier: MIT */
#ifndef GRAFITE_DISK_H
#define GRAFITE_DISK_H

#include <grafite/store.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What is wrong with a log in this state, and the way out. NULL if nothing is. */
const char *grafite_log_advice(enum grafite_log_state state);

#ifdef __cplusplus
}
#endif

#endif
