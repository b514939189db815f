grafitectl(8)

; SPDX-License-Identifier: MIT

# NAME

grafitectl - find the rows of a key range without reading the rest

# SYNOPSIS

*grafitectl* _command_ [_option_...] [_argument_...]

*grafitectl* [_command_] *--help*

*grafitectl* *--version*

# DESCRIPTION

A _store_ keeps runs of rows, and a small filter for each. A filter answers
"empty", which is never wrong, or "maybe". A run with its filter is an _extent_,
and the extents that are searched together are a _keyspace_. An extent is _stale_
while its filter is not known to describe its bytes.

_STORE_ is a directory, which needs no root and no module, or a _NAME_: a
dm-grafite device, by its name under /dev/mapper or by its path.

A file named *-* is standard input or output. Sizes are bytes, or have a binary
unit, as in 4K or 1GiB. Durations have one of the units ns, us, ms, s, min, h and
d. Options cannot be abbreviated. Commands that report take *--json*. Those for a
store take *--keyspace* _N_, which is 0 by default; *verify* then takes all.

# COMMANDS FOR STORES

*sync* _DIRECTORY_ [_option_...]
	Builds the filters that the directory's files lack. *read* is right without
	it, and searches those files whole. The first call takes the options of *ROWS*
	and *FILTERS*, and the keyspace keeps them. Later *FILTERS* options serve the
	filters that are built from then on.

	*--match* _GLOB_
		The files to search, now and in future. One must match, unless
		*--allow-empty*. A later pattern replaces it, and must match every file that
		is a run now.

	*--immutable*
		Your word that no file is ever changed in place, or appended to.

*add* _STORE_ _FILE_... [_option_...]
	Makes an extent of each file, in one commit. On a device, which must be
	formatted, it sorts the rows and finds room. In a directory the file itself is
	the run. The first call takes the options of *ROWS* and *FILTERS*, and the
	keyspace keeps them. A file that disagrees with them is refused.

	*--drop* _ID_,...
		Drop these extents in the same commit.

	*--again*
		On a device, take rows that are a run already.

	*--id* _N_, *--at* _BYTES_
		The extent's id, and where on a device it goes.

	*--memory* _SIZE_
		What sorting may take; 256MiB by default. The rest goes through $TMPDIR.

*read* _STORE_ _RANGES_ [_option_...]
	Prints the blocks that may hold keys of each range, by extent id and offset.
	A stale file is read whole. A stale extent of a device is an error.

	*--rows*
		Print only the rows within each range, in key order, within *--memory*.
		For an extent from *load*, give the options of *ROWS*, with
		*--group-column* in place of *--group*.

	*--stale*
		Read all of each stale extent of a device.

	*--newline*
		End every span with a newline. Without it, one comes only between spans
		of text.

*query* _STORE_ _RANGES_
	Prints where those blocks are: the range's number from 1, id, offset, length,
	and "maybe" or "stale". An empty range prints nothing.

*drop* _STORE_ _ID_...|*--all*
	Drops the extents, all or none. A file stays where it is, and cannot be dropped
	while it matches the pattern of *sync*. *--all* removes the keyspace itself with
	its pattern and options, and its queries then fail.

*compact* _STORE_ [_ID_...]
	On a device, merges these runs, or all, into one. It sorts within *--memory*,
	and then takes 20 bytes a key to build the filter. It needs room for the new
	run beside the old ones.

*verify* _STORE_
	Reads every extent back, and prints its keyspace, id, state, and its checksum
	as ok, differs or none. One that differs is marked stale, and the command fails.
	A file of a pattern that has shrunk, as in a rotation, gives none.

*repair* _STORE_ _ID_...|*--all* [_option_...]
	Builds the extents' filters from the rows that are there now. *--all* takes
	every stale extent: those of one keyspace if *--keyspace* or options for rows are
	given, and otherwise of all. After a lost log it takes every run that can be found.
	For an extent from *load*, give the options that *build* had, or *--format text*.
	With *--all*, those about rows are not applied to a sound run that has a recipe.

	*--length* _BYTES_
		On a device: the size of the rows, if they have grown.

	*--unfiltered*
		Read no rows, and make the extents "maybe" for every range.

*list* _STORE_
	Prints each extent's id, offset, length, state, keys, first, last, mode,
	wrong\_maybe, bits, resolution, fences, memory and, in a directory, file.

*keyspaces* _STORE_
	Prints each keyspace's number, version, types, extents, memory, counters and
	state.

# COMMANDS FOR DEVICES

All but *load* and *status* need root.

*format* _DEVICE_ [_option_...]
	Makes a disk's labels and its metadata area, so that its extents outlast a
	reboot or a crash. It refuses a disk that has a signature, or data where
	those go.

	*--metadata* _DEVICE2_
		Put the area there, and not in front of the data.

	*--metadata-size* _SIZE_
		It needs 2.3 times the bytes of all filters. The default is 1/16 of
		_DEVICE_ and at most 2.5 GiB, or all of _DEVICE2_.

	*--keep-data*
		Give a formatted disk another area, and carry its log over.

	*--force*
		Erase what is there. With *--keep-data*, go on though the old area is
		gone; *repair --all* then brings the runs back.

*open* _DEVICE_ _NAME_ [_option_...]
	Maps _DEVICE_ as /dev/mapper/_NAME_: its data if it is formatted, and otherwise
	all of it. From then on, write only through the new device.

	*--metadata* _DEVICE2_
		As it was given to *format*.

	*--files*
		Let the module serve the directories of ext4 or XFS on the device.

	*--max-memory* _SIZE_, *--user-memory* _SIZE_
		The cap on the device's kernel memory, 1GiB by default; and with
		*--files* that of one user, a quarter by default.

	*--plain-reads* off|observe|on
		Whether ordinary reads skip the blocks that *scan* found empty.
		"observe" only counts them.

	*--reclaim*
		Your word that *add* may overwrite every byte that is in no extent.
		Otherwise it takes only blank blocks and its own dropped runs.

	*--read-only*
		Refuse writes.

*close* _NAME_
	Removes a grafite device, and no other kind.

*status* [_NAME_] [*--watch* [*--interval* _TIME_] [*--count* _N_]]
	Shows the memory, counters, log and free room of one device or, for root, of
	all. *--watch* repeats it every _TIME_, 1s by default.

*load* _NAME_ _FILTER_ *--id* _N_ *--at* _BYTES_ [*--drop* _ID_,...]++
*load* _NAME_ *--manifest* _FILE_ [*--allow-empty*]
	Adds an extent for rows that you wrote yourself, or replaces all such extents
	of a keyspace by the _ID_ _BYTES_ _FILTER_ lines of a manifest. It compares
	each run with its filter's checksum, and loads nothing if one differs;
	*--verify* is that default. Fresh extents may not overlap.

	*--length* _BYTES_
		The run's size, if the filter has no fences and so no checksum.

	*--allow-stale*
		Let a run whose data or filter is damaged come in stale.

	*--no-verify*
		Your word that the data is right: read none of it.

	*--complete*
		Your word, after a lost log, that no run is missing any more.

*load* _DIRECTORY_ [*--verify*]
	Gives the module the directory's filters, as its owner's first query would.

*scan* _NAME_ [*--map* _FILE_]
	Finds the blocks that hold data, on a device opened with *--plain-reads*.
	*--map* is your word that _FILE_ tells of them: the backing device's sparse
	image, or the output of "qemu-img map --output=json" or "nbdinfo --map --json".

# COMMANDS FOR FILTERS

*build* _KEYS_ *-o*|*--output* _FILTER_ [_option_...]
	Makes a filter, with the options of *ROWS* and *FILTERS*. Only those who can
	read _KEYS_ can read it.

*probe* _FILTER_ _RANGES_
	Prints "empty" or "maybe" for each range.

*dump* _FILTER_
	Checks a filter, and shows what it holds and what it is good for.

*tune* _KEYS_ *--ranges*|*--keys*|*--prefixes* _FILE_ [*--bits* _B_] [_option_...]
	Tries filters on a sample of queries, within _B_ bits per key for the whole
	image. Names the best options for *build*, or says that no filter helps.

*plan* *--bits* _B_ _COUNT_...
	For runs of these many keys, all of which a query asks, prints the *--bits* of
	each that give the fewest wrong answers at a mean of _B_.

# RANGES

Bounds are written as the keys were, and a time may always be in ISO 8601.
Negative ones follow *--*. A file of ranges with no row is refused, unless
*--allow-empty*.

_LO_ _HI_
	Both are included, or with *--exclusive* only _LO_. A date as an included _HI_
	covers its day, and a time its minute or its second, unless it has a fraction.
	A bound beyond the type's reach
	means "no end".

*--prefix* _P_
	The byte keys or strings that start with _P_, or a network such as 10.0.0.0/24.

*--ranges* _FILE_, *--keys* _FILE_, *--prefixes* _FILE_
	One range, key or prefix on each line, perhaps after its group.

*--group* _G_
	The group of all ranges, for keys that have groups.

# ROWS

A file is a list of keys, a table such as CSV, or a log, and may be in gzip.
Nothing is dropped or changed on a guess: what is doubtful is refused, with the
line and the option that settles it.

*--type* u64|i64|time|ip|bytes|string
	Numbers are decimal, or hexadecimal after 0x. Times are UTC unless they have an
	offset. For text use bytes: strings count only by their first 16.

*--key* _COL_
	The keys' column: a number from 1, a header's name, or _A_-_B_ for adjacent
	fields, joined by a blank. A time that seems to go on in the next field is
	refused; 1-1, or A-B with *--time-format*, says that it does not.

*--group* _COL_ [*--group-type* u64|name]
	The column of each key's series or tenant. Names rule out fences: to have both,
	put the name in front of a byte key instead.

*--time-format* _F_
	A pattern of *strptime*(3) with a year, a month and a day; or s, ms, us or ns
	since 1970. A fraction may follow the seconds. The default is ISO 8601.

*--encoding* raw|hex|escaped
	How keys are spelled. hex may have 0x or \\x in front, and reads numbers too.
	escaped has \\xNN and the escapes in dumps of ClickHouse, MySQL and PostgreSQL.
	With no option, a backslash that could be an escape is refused.

*--separator* _CHAR_|tab|space|none
	By default, whichever of tab, semicolon, comma and | most of the first rows
	have. A tie is refused, unless one is tab. For keys of text, | is chosen only if
	*--key* gives a name.

*--ragged*
	Rows may differ in their number of fields.

*--continued*
	A line with no key belongs to the row before it, as a stack trace does.

*--header*, *--no-header*
	Whether the first row names the columns. By default it does if it has the
	key's name, or only words where keys are not text.

*--quotes*, *--no-quotes*
	Whether " quotes a field. By default it does, even over lines, unless a line
	within could be a row, or it is around a byte key in a plain list.

*--comments*, *--no-comments*
	Whether lines that start with # are comments. By default they are, unless one
	could be a row.

*--trim*, *--no-trim*
	Whether blanks around a byte key are padding. By default they are if the header
	has them too, and are refused otherwise.

*--format* text|u64le|sosd
	u64le is little-endian 64-bit keys. sosd has their count in front. They are signed
	for i64 and time, and times need their unit from *--time-format*.

*--allow-empty*
	Take input that has no row.

# FILTERS

Most keys need none of these.

*--bits* _B_
	Bits per key, from 3 to 64; 16 by default. In the hashed mode, an empty range
	of _L_ numbers is "maybe" at a rate of at most _L_ / 2^(_B_-2). If the exact set of keys fits in
	these bits, that is built instead.

*--fit* [*--tail* _K_]
	Fit the filter to the keys' density, as is the default for fine times. It serves
	wide ranges and those next to keys, but has no bound. _K_ of the bits go to
	the latter: half by default, and at most 32 or _B_-2.

*--cut* _CUT_
	For byte keys: the prefixes to serve, in place of those that are found by
	themselves. Give up to 8 of these, or none for lookups alone:

	- a length, such as 12: prefixes of that length, and ranges in their last 8
	  bytes
	- a delimiter, such as / or 0x00: prefixes that end with it
	- a delimiter and up to 8 bytes, such as /+8: ranges of a number behind it
	- a delimiter and which one, such as /@2: prefixes that end with that one
	- counted3+8: a string whose length is the byte at offset 3, and 8 bytes more
	- all: any prefix

*--scans-only*
	For byte keys: leave out the whole keys, so that all bits serve prefixes.

*--fpr* _P_ *--range* _L_
	Take the fewest bits that keep the rate within _P_, such as 1%, for ranges of
	_L_ values or of that duration.

*--exact*
	Keep the exact set of keys, whatever it takes.

*--resolution* _S_, *--bucketing*
	Treat _S_ key values as one; or as few as fit *--bits* unhashed. A range next to
	a key then has no bound.

*--hash*, *--seed* _N_
	Hash the keys even if another mode would be chosen; with this seed in place of
	a fresh one.

*--fences* _BYTES_
	Record the key and offset of a row for about every _BYTES_ of a sorted file, and
	the file's checksum. A hit is then some blocks of it. A store uses 4K.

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

wrong\_maybe is "always" for a stale extent. For strings it has "past-16-bytes":
those that share their first 16 bytes are one key. For byte keys it has "uncut":
a range is "maybe" unless it is a lookup, or a cut serves it.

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

Search a folder of logs by time:

```
grafitectl sync logs --match '*.log*' --type time --key 1 \\
    --separator space --ragged
grafitectl read logs 2026-04-03T12:00 2026-04-03T12:01 --exclusive --rows
```

Keep a CSV file on a disk, and read the rows with keys from 1000 to 1999:

```
grafitectl format /dev/vdb && grafitectl open /dev/vdb store
grafitectl add store orders.csv --key order_id
grafitectl read store 1000 1999 --rows
```

# SEE ALSO

*grafite-rocksdb*(1), *grafitetab*(5), *libgrafite*(3), *dmsetup*(8)
