// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "shape.h"

void gf_shape_set_units(struct gf_shape *shape, u64 spacing, u64 resolution)
{
	shape->spacing = spacing;
	shape->resolution = resolution;
	/* Units start at multiples of the resolution in the keys' type: whole seconds, say. */
	div64_u64_rem(gf_key_zero(shape->types.key), resolution, &shape->origin);
	if (spacing > 1)
		shape->origin = shape->least;
}

u64 gf_units_in(const struct gf_shape *shape, u64 values)
{
	u64 rest, whole = div64_u64_rem(values - 1, shape->spacing * shape->resolution, &rest);

	return whole + 1 + (rest && shape->resolution > 1);
}
