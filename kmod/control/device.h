/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GF_DEVICE_H
#define GF_DEVICE_H

#include <linux/miscdevice.h>

/* /dev/grafite */
extern struct miscdevice gf_control_device;

#endif
