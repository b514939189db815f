grafitectl(8)

; SPDX-License-Identifier: MIT

# NAME

grafitectl - build range filters and manage dm-grafite devices

# SYNOPSIS

*grafitectl* _command_ [_option_...] [_argument_...]

*grafitectl* [_command_] *--help*

*grafitectl* *--version*

# DESCRIPTION

A dm-grafite device keeps a range filter for each sorted run of keys on it, and
decides before any I/O which blocks can hold keys of a range. A filter answers
"empty", which is never wrong, or "maybe".

A run on a device, with its filter, is an _extent_. The extents that are
queried together are a _keyspace_. A _span_ is the bytes of one extent that may
hold keys of a range. An extent is _stale_ once it has been written to.

_NAME_ is a name under /dev/mapper, or a path. _STORE_ is that, or a directory of
a filesystem on a device that was opened with *--files*. Ranges include both _LO_ and
_HI_, which are written as the filter's keys were. A date alone is its midnight,
as _HI_ too. A bound beyond the reach of the keys' type, such as 9999-12-31,
means "no end". Negative bounds follow *--*.
A file named *-* is standard input or output. Sizes are bytes, or have one of
the binary units K, M, G, T, P and E, as in 4K or 1GiB. Durations have one of
the units ns, us, ms, s, min, h and d. Options cannot be abbreviated.

# COMMANDS FOR FILTERS

These need neither root nor the module.

*build* _KEYS_ *-o* _FILTER_ [_option_...]
	Makes a filter. Standard error shows the first key as it was read, the
	filter's mode and size, the ranges that it is good for, and what would serve
	the others. The keys may be in any order and may repeat.
	Takes the options of *KEY FILES*, and these:

	*-o*, *--output* _FILTER_
		Where the filter goes. An earlier file stays intact until the new
		one is whole.

	*--bits* _B_
		Bits per key, from 3 to 64, with up to three decimals; 16 by default.
		An empty range of _L_ values is "maybe" at a rate of at most
		_L_ / 2^(_B_-2). If the exact set of keys fits in these bits, that is
		built instead.

	*--fit* [*--tail* _K_]
		Fit the filter to the keys' density. It serves wide ranges, and narrow
		ones next to keys, but has no bound. _K_ of the bits go to the narrow
		ones: half by default, 0 for none, and at most 32 or _B_-2.

	*--exact*
		Keep the exact set of keys, whatever it takes.

	*--cut* _CUT_
		For byte keys, which otherwise serve only lookups: the prefixes to
		hold too. Give up to 8. A key and its cuts share its bits, and each
		needs 3. _CUT_ is one of:

		- a length, such as 12: prefixes of that length, and ranges in their
		  last 8 bytes
		- a delimiter, such as / or \\x00: prefixes that end with it
		- a delimiter and up to 8 bytes, such as /+8: ranges of a big-endian
		  number that follows a name
		- all: any prefix

	*--fpr* _P_ *--range* _L_
		Take the fewest bits that keep the rate within _P_, such as 0.01 or
		1%, for ranges of _L_ values. For times, _L_ is a duration.

	*--resolution* _S_
		Treat _S_ key values, or a duration, as one unit. Wide ranges then
		cost fewer bits, but a range next to a key has no bound.

	*--bucketing*
		Take the finest resolution at which the keys fit *--bits* unhashed.

	*--hash*
		Hash the keys even if their exact set would fit, with no stride.

	*--seed* _N_
		The seed of the hash, for a reproducible filter. The default is a
		fresh one, which is what the bound assumes.

	*--fences* _BYTES_
		Record the key and offset of the first row at or after each multiple
		of _BYTES_, and the file's length and checksum. A hit is then some
		blocks, not the whole extent. The file must be sorted.

*probe* _FILTER_ _LO_ _HI_++
*probe* _FILTER_ *--prefix* _P_++
*probe* _FILTER_ *--ranges*|*--keys*|*--prefixes* _FILE_
	Prints "empty" or "maybe" for each range.

*dump* _FILTER_
	Checks a filter and shows what it holds, its size, its bound, the guarantee
	that it has and the one that it lacks.

*tune* _KEYS_ *--ranges*|*--keys*|*--prefixes* _FILE_ [*--bits* _B_] [*--seed* _N_] [_option_...]
	Tries modes, resolutions and cuts on a sample of queries, within _B_ bits
	per key for the whole image. The sample may be all three kinds of file.
	Shows each filter's size, its rate on held-out ranges and its rate next to
	keys, and names the best options for *build*, or says that no filter helps.
	Takes the options of *KEY FILES*.

*plan* *--bits* _B_ _COUNT_...
	For runs of these many keys, all of which a query asks, prints the *--bits*
	of each, one to a line. They come to _B_ bits per key in all, and give the
	fewest wrong answers.

# COMMANDS FOR DEVICES

*format* _DEVICE_ [_option_...]
	Writes a label at the front of _DEVICE_, and makes an empty metadata area, so
	that commits and stale marks outlast a reboot or a crash. Needs root.

	*--metadata* _DEVICE2_
		Put the area there, and not in front of the data.

	*--metadata-size* _SIZE_
		It needs 2.3 times the bytes of all filters. The default is 1/16 of
		_DEVICE_ and at most 2.5 GiB, or all of _DEVICE2_.

	*--force*
		Go on if a device has a signature that *blkid*(8) knows, or data where
		the label or the area goes. Those are lost. Data further on is not
		looked for, and *add* will write over it.

	*--keep-data*
		Give a formatted _DEVICE_ a new area, and leave its data where it is.
		The log is forgotten, and only it says where the runs of *add* are, so
		save the output of *list* for every keyspace first. Then load each keyspace from a manifest,
		the last with *--complete*. A log on _DEVICE_ itself needs *--force*.

*open* _DEVICE_ _NAME_ [_option_...]
	Maps _DEVICE_ as /dev/mapper/_NAME_, and returns once that exists. If it is
	formatted, this maps its data and brings back its filters. Needs root. From
	then on, write only through the new device: a write that goes around it can
	make "empty" wrong.

	*--metadata* _DEVICE2_
		As it was given to *format*.

	*--files*
		Let the directories of ext4 or XFS on the device be stores.

	*--user-memory* _SIZE_
		With *--files*: the cap for one user; a quarter of the device's by default.

	*--max-memory* _SIZE_
		The cap on the device's kernel memory; 1GiB by default.

	*--plain-reads* off|observe|on
		Whether ordinary reads skip the blocks that *scan* found empty.
		"observe" only counts them. The default is off.

	*--read-only*
		Refuse writes.

*close* _NAME_
	Removes a grafite device, and no other kind. Its data stays, and so do its
	filters if it is formatted. Needs root.

*load* _NAME_ _FILTER_ *--id* _N_ *--at* _BYTES_ [_option_...]
	Adds an extent whose data is already written at that offset, which is a
	multiple of the block size. If the filter has the checksum that *--fences*
	records, the data is read back. A difference gets a warning, as does an
	overlap with another extent, and the load succeeds.

	The blocks of a file on a filesystem are not an extent: use *add* on its
	directory.

	*--length* _BYTES_
		The extent's size. A filter with fences knows it.

	*--drop* _ID_,...
		Drop these extents in the same commit. _N_ may be one of them.

	*--verify*
		Load nothing unless the data matches the checksum.

	*--no-verify*
		Read no data.

	*--allow-stale*
		Check the data, and let a run that differs come in stale. With a
		manifest, so does one whose filter is lost.

	*--complete*
		After a lost log: with this load, no keyspace is missing any more.
		From then on *add* takes all other bytes to be free.

*load* _NAME_ *--manifest* _FILE_ [*--allow-empty*] [_option_...]
	Replaces the keyspace in one commit. Use this after a boot, unless the device
	is formatted, since a keyspace that lacks an extent gives a wrong "empty". Each line is _ID_
	_BYTES_ _FILTER_, for a filter with fences. Its path starts at the
	manifest's folder, and may hold spaces. A manifest with no extent is
	refused without *--allow-empty*. Without *--verify*, only a run that
	replaces a stale extent of the same id is read back, or each run if the
	keyspace went with a damaged log. On a formatted device, one that differs
	comes in stale.

*scan* _NAME_ [*--map* _FILE_]
	Finds the blocks that hold data, on a device opened with *--plain-reads*.
	Needs root. With *--map* it reads no data and trusts _FILE_: the backing
	device's sparse image, or the output of "qemu-img map --output=json" or
	"nbdinfo --map --json". An outdated map hides data.
	A map that does not fit the device is refused, and the old filter stays.
	The filter is exact unless it must be coarsened to fit *--max-memory*.

# COMMANDS FOR STORES

*add* _STORE_ _FILE_ [_option_...]
	Makes an extent of a file of rows, in one step. On a device it sorts the rows
	if need be, writes them where no extent is, and reads them back. In a
	directory _FILE_ itself is the run, and cannot be written to until it is
	dropped. Takes the options of *build*, with *--fences* 4K by default, and:

	*--id* _N_
		The extent's id. The default is above all others.

	*--at* _BYTES_
		Where on a device it goes. A formatted one finds room by itself.

	*--memory* _SIZE_
		What sorting may take; 256MiB by default. The rest goes through $TMPDIR.

*load* _DIRECTORY_ [*--verify*]
	After a mount: brings back all that *add* recorded in its folder .grafite. A
	file that has changed comes in stale.

*drop* _STORE_ _ID_...++
*drop* _STORE_ *--all*
	Drops the extents, all or none. No query finds their rows after that.
	*--all* removes the keyspace itself, and its queries then fail.

*query* _STORE_ _LO_ _HI_
	Prints the spans, with no I/O: the range's number from 1, id, offset in the
	device or file, length, and "maybe" or "stale". An empty range prints
	nothing. A stale extent comes whole, for every range. Like *read*, it takes
	ranges in all the ways that *probe* does. Each range is answered from one
	version of the keyspace, but a long file may see several.

*read* _STORE_ _LO_ _HI_ [_option_...]
	Prints the exact bytes of each span, by extent id and offset. Spans are
	whole blocks, so rows outside the range come too. If an extent is stale it
	prints nothing and fails.

	*--rows*
		Print only the rows within the range, merged in key order, within
		*--memory*. An extent from *add* knows how its rows are read. For
		others, give the options of *KEY FILES*, with *--group-column* in place
		of *--group*.

	*--stale*
		Read all of each stale extent.

	*--newline*
		Add a newline to each span that ends without one. Otherwise its last
		row runs into the next span, and a warning says so.

*repair* _STORE_ _ID_... [_option_...]
	Builds the extents' filters again from the rows that are there now, in one
	commit. An extent from *add* knows its options; for others, give those of
	*build*, or *--format text* if it had none. To set aside what *add*
	recorded, give *--format* and all other options that the rows need. Rows
	that are misread give a wrong "empty".

	*--length* _BYTES_
		On a device: the size of the rows, if they have grown. It is needed
		whenever data that is no extent's follows the run.

	*--unfiltered*
		Read no rows, and make the extents "maybe" for every range.

*verify* _STORE_
	Reads each extent back, and prints its keyspace, id, state, and its checksum
	as ok, differs or none. Fails if one differs, but does not mark it stale:
	run *repair*.

*list* _STORE_
	Prints each extent's id, offset, length, state, keys, first, last, mode,
	wrong\_maybe, bits, resolution, fences, memory and, in a directory, file.
	See *MODES*.

*keyspaces* _STORE_
	Prints each keyspace's number, version, types, extents, memory, counters and
	state.

*status* [_STORE_] [*--watch* [*--interval* _TIME_] [*--count* _N_]]
	Shows the memory, counters and log of one device or, for root, of all. *--watch*
	repeats it every _TIME_, 1s by default, for ever or _N_ times.

# SHARED OPTIONS

*--keyspace* _N_
	The default is 0 or, for *verify* and *load* _DIRECTORY_, all of them.

*--group* _G_
	For *probe*, *query* and *read*. Keys with groups require it, unless each
	line of *--ranges* has its own.

*--ranges* _FILE_
	Each line is _LO_ _HI_ or _GROUP_ _LO_ _HI_, split at tabs, commas,
	semicolons or spaces. For byte keys and strings, all lines have the same
	separator.

*--keys* _FILE_
	Each line is a _KEY_ or _GROUP_ _KEY_ to look up.

*--prefix* _P_, *--prefixes* _FILE_
	In place of a range: the byte keys or strings that start with _P_, or with
	each line. For addresses, a network such as 10.0.0.0/24.

*--exclusive*
	_HI_ is not in the range, so _LO_ = _HI_ is empty.

*--encoding* raw|hex|escaped
	How keys, groups and bounds are spelled, in files and in arguments. hex takes
	either case and a leading 0x or \\x, and reads numbers too. escaped has
	\\xNN, as this program prints, and the backslash escapes of database dumps.
	The filter does not record it.

*--quotes*, *--no-quotes*
	Whether " quotes a field. By default it does, unless a line within the
	quotes could be a row, which is an error, or the file has tabs or one column
	and *--encoding* is escaped.

*--comments*, *--no-comments*
	Whether lines that start with # are comments. By default they are, unless
	one could be a row.

*--json*
	For the commands that report. See *OUTPUT*.

*-h*, *--help*
	Show a command's options and an example.

# KEY FILES

Text is a list of keys or a CSV file. No row is left out in silence: a header
is reported, and whatever is ambiguous is an error that names the line.

*--format* text|u64le|sosd
	u64le is little-endian 64-bit keys. sosd has their count in front.

*--key* _COL_
	The keys' column: a number from 1, or a header's name.

*--type* u64|i64|time|ip|bytes|string
	Numbers are decimal, or hexadecimal after 0x. Times are ISO 8601, and UTC
	unless they have an offset. ip is IPv4 and IPv6 addresses. Byte keys are
	any 0 to 65,535 bytes, and keep the blanks around them. Strings count only
	by their first 16 bytes, so prefer bytes.

*--group* _COL_ [*--group-type* u64|name]
	The column of each key's series or tenant. Names rule out *--fences*: to
	have both, make the name part of a byte key.

*--header*, *--no-header*
	By default the first row is a header if _COL_ is a name, or if its key
	starts with a letter. Strings, and byte keys with a numbered *--key*, need
	one of these.

*--separator* _CHAR_|tab|space|none
	By default, whichever of tab, semicolon, comma and | most rows have.

*--ragged*
	Accept rows that differ in their number of fields.

# MODES

[[ *mode*
:[ *wrong\_maybe*
:[ *an empty range is "maybe"*
|  exact
:  never
:  never
|  hashed
:  bounded
:  at a bounded rate, for any keys and ranges
|  bucketing
:  near-keys
:  if it touches a unit with a key
|  prefix
:  near-keys+bounded
:  likewise, and else at a bounded rate
|  fitted
:  unbounded
:  seldom, whether wide or next to a key, but with no bound
|  none
:  within-bounds
:  if it meets the extent's bounds

For strings, wrong\_maybe has "past-16-bytes": those that share their first 16
bytes are one key. For byte keys it has "uncut": a range is "maybe" unless it is
a lookup, or a cut serves it.

# OUTPUT

A terminal gets aligned tables with headings, and rounded sizes. Anything else
gets fields separated by tabs, sizes in bytes and no heading; *dump* and
*status* print a name and a value on each line. "-" is no value. In text, a
backslash and each byte that is not visible UTF-8 appear as \\xNN.

*--json* prints one object on one line, with the same names. Rows are in an
array: "ranges" for *probe*, "spans" for *query*, "extents" for *list* and
*verify*, "keyspaces" for *keyspaces*, "devices" for *status*, "runs" for *plan* and "candidates" for *tune*. Keys, ids, seeds and other
values that may use all 64 bits are strings, so that no reader rounds them. Later versions only add
members. After an error the object is left unfinished.

# EXIT STATUS

[[ 0
:[ done, whether or not a range was empty
|  1
:  bad arguments or input
|  2
:  no permission
|  3
:  out of memory, or past *--max-memory*
|  4
:  wrong device, or no module
|  5
:  busy
|  6
:  no complete answer: stale, no filters, I/O error, failed verify

# EXAMPLES

Store a CSV file, and read the rows with keys from 1000 to 1999:

```
grafitectl format /dev/vdb && grafitectl open /dev/vdb store
grafitectl add store orders.csv --key order_id
grafitectl read store 1000 1999 --rows
```

Ask whether a sensor logged anything in one second:

```
grafitectl build log.csv --group sensor --group-type name \\
    --key at --type time --fpr 1% --range 1s -o log.grf
grafitectl probe log.grf --group boiler \\
    2026-04-03T12:00:00Z 2026-04-03T12:00:01Z
```

# SEE ALSO

*grafitetab*(5), *libgrafite*(3), *dmsetup*(8)
