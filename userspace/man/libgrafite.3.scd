libgrafite(3)

; SPDX-License-Identifier: MIT

# NAME

libgrafite - range filters, and stores of runs that have them

# SYNOPSIS

*#include <grafite.h>*

cc ... $(pkg-config --cflags --libs grafite)

# DESCRIPTION

A filter tells whether a range may hold a key. "Empty" is never wrong. The headers
that _grafite.h_ includes are the reference, and this page says which to read.

The library never prints or exits. Zero a struct that has a _size_ member, and set
that to its *sizeof*. Functions that free accept NULL. Each inline function is also
an exported symbol, for bindings.

_grafite/keys.h_
	Ranges, and how numbers, times and text become keys: *grafite_range_of*(),
	*grafite_byte_range_of*(), *grafite_encode_time*().

_grafite/filter.h_
	Filters in memory, which need neither the module nor any privilege:
	*grafite_build*(), *grafite_build_bytes*(), *grafite_filter_image*(),
	*grafite_filter_open*(), *grafite_probe*(), *grafite_probe_many*().

_grafite/tune.h_
	Which filter suits a sample of ranges: *grafite_tune*().

_grafite/store.h_
	Runs with their filters, in a directory or on a device. Open it with
	*grafite_store_open*(). Write with *grafite_change_begin*(), *grafite_put*() and
	*grafite_change_commit*(), which is durable when it returns. Read with
	*grafite_view_begin*() and *grafite_view_read*().

_grafite/recipe.h_
	How a keyspace's rows are read, so that the tool can read a program's runs:
	*grafite_recipe_encode*().

_grafite/disk.h_
	Formatting and mapping disks: *grafite_format*(), *grafite_map*().

_grafite/device.h_
	The module's own calls, for a program that places its runs by itself:
	*grafite_open*(), *grafite_add*(), *grafite_commit*(), *grafite_query*(),
	*grafite_read*().

# RETURN VALUE

A function that can fail returns a negative errno, which *grafite_strerror*() puts in
words. After a call on a store or a disk, *grafite_last_error*() has the cause and the
way out. No error means "empty", and a daemon must expect these:

*-ENODATA*
	The keyspace does not exist, or is not known to be whole. Commit to it, or call
	*grafite_store_repair*().

*-EAGAIN*
	A run changed while it was read. Ask a new view.

*-EUCLEAN*
	A read met a stale extent of a device. The spans' flags tell which. Search all
	of it through *grafite_view_open*(), or repair it.

*-ENOSPC*, *-EDQUOT*
	The device, its metadata area or its memory is full. Compact, use fewer bits,
	or grow it.

*-EIO*
	The device failed. After a commit nothing has changed, but a crash may still
	leave that commit made. In a directory it may show at once, so list the runs before
	you try again.

*-ESTALE*
	The device's table was replaced. Open it anew.

*-ENOPKG*, *-ENOPROTOOPT*
	The module is not loaded, or is older than the library.

# SEE ALSO

*grafitectl*(8), and _docs/library.md_ and _docs/daemons.md_ in the source
