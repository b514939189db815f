// SPDX-License-Identifier: MIT
/*
 * Seeded random calls and table lines from several threads, on one device of the
 * test's own. FUZZ_SECONDS and SEED in the environment steer it.
 *
 * Mutators spoil the fields of valid calls while a scribbler changes their memory; each
 * result must be a documented errno. Meanwhile a model checks every answer in a keyspace
 * of its own, and another thread loads tables.
 */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "rng.h"
#include "store.h"

enum { MUTATORS = 2, ITEMS = 64, IDS = 12, KEYSPACES = 3, MODEL_KEYS = 40 };
/* No spoiled field is likely to reach this keyspace, and no mutator writes to this half. */
#define MODEL_KEYSPACE 0x6d6f6465
#define MODEL_OFFSET (STORE_SIZE / 2)

/* All that a mutator's calls point at. */
struct arena {
	union {
		struct grafite_ioc_bind bind;
		struct grafite_ioc_stage stage;
		struct grafite_ioc_commit commit;
		struct grafite_ioc_query query;
		struct grafite_ioc_read read;
		struct grafite_ioc_list list;
		struct grafite_info info;
		struct grafite_ioc_occupancy occupancy;
		struct grafite_ioc_unstage unstage;
		struct grafite_ioc_keyspaces keyspaces;
		struct grafite_ioc_hold hold;
		struct grafite_ioc_mark mark;
		struct grafite_ioc_release release;
		struct grafite_ioc_describe describe;
		struct grafite_ioc_check check;
		uint32_t words[PAGE / 4];
	} args;
	union {
		uint64_t numbers[2 * ITEMS];
		struct grafite_range ranges[ITEMS];
		struct grafite_bytes keys[ITEMS];
		struct grafite_byte_range byte_ranges[ITEMS];
		char bytes[PAGE];
	} in;
	char buffer[IDS * PAGE];
	char out[4 * PAGE];
};

static struct arena *arenas[MUTATORS];
static const void *image;
static size_t image_size;
static atomic_bool finished;
static atomic_ullong nr_calls, nr_accepted, nr_checked, nr_tables;

static uint32_t odd_number(uint64_t *rng, uint32_t old)
{
	const uint32_t numbers[] = { 0,	   1,	    8,	     16,      512,	1024,
				     1025, old + 1, old - 1, 2 * old, 1U << 31, UINT32_MAX };

	return rng_one_in(rng, 4) ? old ^ 1U << rng_below(rng, 32) :
				    numbers[rng_below(rng, COUNT(numbers))];
}

static struct grafite_range any_range(uint64_t *rng)
{
	const uint64_t lo = rng_below(rng, 3000);

	return grafite_range_of(0, lo, lo + (rng_next(rng) >> (1 + rng_below(rng, 63))));
}

static struct grafite_bytes any_bytes(struct arena *arena, uint64_t *rng)
{
	return grafite_bytes_of(arena->in.bytes + rng_below(rng, 200), rng_below(rng, 30));
}

static struct grafite_ioc_stage any_stage(struct arena *arena, uint64_t *rng)
{
	static const struct grafite_cut cuts[] = { { GRAFITE_CUT_FIXED, 0, 9 },
						   { GRAFITE_CUT_DELIMITER, 0, 8 } };
	const uint64_t id = rng_below(rng, IDS);
	struct grafite_ioc_stage args;

	switch (rng_below(rng, 4)) {
	case 3:
		args = keys_args(id, id * PAGE, arena->in.numbers, rng_below(rng, ITEMS));
		for (size_t i = 0; i < args.count; i++)
			arena->in.keys[i] = any_bytes(arena, rng);
		args.stride = sizeof(struct grafite_bytes);
		args.key_type = GRAFITE_KEY_BYTES;
		args.bits = GRAFITE_MAX_BITS;
		args.cuts = address_of(&cuts[rng_below(rng, COUNT(cuts))]);
		args.nr_cuts = rng_below(rng, 2);
		return args;
	case 0:
		arena->in.ranges[0] = any_range(rng);
		return bounds_args(id, id * PAGE, arena->in.ranges);
	case 1:
		return image_args(id, id * PAGE, memcpy(arena->in.bytes, image, image_size),
				  image_size);
	default:
		args = keys_args(id, id * PAGE, arena->in.numbers, rng_below(rng, 2 * ITEMS));
		for (size_t i = 0; i < args.count; i++)
			arena->in.numbers[i] = rng_next(rng) >> rng_below(rng, 64);
		args.flags = 1U << rng_below(rng, 8) >> 2;
		args.bits = rng_below(rng, GRAFITE_MAX_BITS + 1);
		args.resolution = rng_one_in(rng, 4) ? rng_below(rng, 100) : 0;
		return args;
	}
}

static void any_scope(struct grafite_scope *scope, struct arena *arena, uint64_t *rng)
{
	scope->keyspace = rng_below(rng, KEYSPACES);
	scope->flags = rng_one_in(rng, 2) ? rng_below(rng, 32) & ~GRAFITE_QUERY_IF_VERSION : 0;
	if (scope->flags & GRAFITE_QUERY_LISTED) {
		scope->ids = address_of(arena->in.numbers);
		scope->nr_ids = rng_below(rng, ITEMS);
	}
}

static void any_ranges(__u32 *stride, struct grafite_scope *scope, struct arena *arena,
		       uint64_t *rng)
{
	const bool bytes = rng_one_in(rng, 4);

	for (size_t i = 0; i < ITEMS; i++) {
		const struct grafite_bytes key = any_bytes(arena, rng);

		if (bytes)
			arena->in.byte_ranges[i] = grafite_byte_range_of(key, key,
									 rng_below(rng, 3));
		else
			arena->in.ranges[i] = any_range(rng);
	}
	*stride = bytes ? sizeof(struct grafite_byte_range) : sizeof(struct grafite_range);
	if (bytes)
		scope->flags |= GRAFITE_QUERY_BYTES;
}

/* A handle's holds are numbered from 1. */
static uint64_t any_hold(uint64_t *rng)
{
	return rng_one_in(rng, 2) ? rng_below(rng, 4) : 0;
}

/* Each of these begins with its size, and most go on alike. */
static void prepare_short(unsigned long request, struct arena *arena, uint64_t *rng)
{
	const uint32_t keyspace = rng_below(rng, KEYSPACES);
	const __u64 out = address_of(arena->out);

	if (request == GRAFITE_IOC_UNSTAGE)
		arena->args.unstage = (struct grafite_ioc_unstage){ sizeof(arena->args.unstage),
								    rng_below(rng, 2),
								    rng_below(rng, 3) };
	if (request == GRAFITE_IOC_KEYSPACES)
		arena->args.keyspaces = (struct grafite_ioc_keyspaces){
			.size = sizeof(arena->args.keyspaces),
			.keyspaces = out,
			.max_keyspaces = rng_below(rng, IDS),
			.keyspace_stride = sizeof(struct grafite_keyspace)
		};
	if (request == GRAFITE_IOC_HOLD)
		arena->args.hold = (struct grafite_ioc_hold){ .size = sizeof(arena->args.hold),
							      .keyspace = keyspace };
	if (request == GRAFITE_IOC_MARK)
		arena->args.mark = (struct grafite_ioc_mark){ .size = sizeof(arena->args.mark),
							      .keyspace = keyspace,
							      .id = rng_below(rng, IDS),
							      .version = rng_below(rng, 4) };
	if (request == GRAFITE_IOC_RELEASE)
		arena->args.release = (struct grafite_ioc_release){
			.size = sizeof(arena->args.release), .hold = any_hold(rng)
		};
	if (request == GRAFITE_IOC_DESCRIBE)
		arena->args.describe =
			(struct grafite_ioc_describe){ .size = sizeof(arena->args.describe),
						       .keyspace = keyspace,
						       .buffer_size = rng_below(rng, 100),
						       .id = rng_below(rng, IDS),
						       .hold = any_hold(rng),
						       .buffer = out };
	if (request == GRAFITE_IOC_CHECK)
		arena->args.check =
			(struct grafite_ioc_check){ .size = sizeof(arena->args.check),
						    .keyspace = keyspace,
						    .version = rng_next(rng),
						    .hold = any_hold(rng),
						    .spans = out,
						    .nr_spans = rng_below(rng, 4),
						    .span_stride = sizeof(struct grafite_span) };
}

/* Fills in a call that is valid, or nearly. */
static void prepare(unsigned long request, struct arena *arena, uint64_t *rng)
{
	void *out = arena->out;

	memset(&arena->args, 0, GRAFITE_MAX_STRIDE);
	switch (request) {
	case GRAFITE_IOC_BIND:
		arena->args.bind = (struct grafite_ioc_bind){ .size = sizeof(arena->args.bind),
							      .fd = store.fd };
		break;
	case GRAFITE_IOC_STAGE:
		arena->args.stage = any_stage(arena, rng);
		break;
	case GRAFITE_IOC_COMMIT:
		arena->in.numbers[0] = rng_below(rng, IDS);
		arena->args.commit = commit_args(arena->in.numbers, rng_one_in(rng, 3));
		arena->args.commit.keyspace = rng_below(rng, KEYSPACES);
		arena->args.commit.flags = rng_one_in(rng, 3) ? rng_below(rng, 16) : 0;
		break;
	case GRAFITE_IOC_QUERY:
		arena->args.query = query_args(arena->in.ranges, rng_below(rng, ITEMS), out,
					       1 + rng_below(rng, ITEMS));
		arena->args.query.work = rng_below(rng, ITEMS);
		arena->args.query.hold = any_hold(rng);
		any_scope(&arena->args.query.scope, arena, rng);
		any_ranges(&arena->args.query.range_stride, &arena->args.query.scope, arena, rng);
		if (rng_one_in(rng, 4)) {
			arena->args.query.scope.flags |= GRAFITE_QUERY_ALIGN;
			arena->args.query.blocks = address_of(arena->buffer);
		}
		break;
	case GRAFITE_IOC_READ:
		arena->args.read = read_args(any_range(rng), out, ITEMS, arena->buffer,
					     sizeof(arena->buffer));
		arena->args.read.hold = any_hold(rng);
		any_scope(&arena->args.read.scope, arena, rng);
		if (rng_one_in(rng, 2))
			break;
		arena->args.read.range = (struct grafite_range){};
		arena->args.read.ranges = address_of(&arena->in);
		arena->args.read.nr_ranges = rng_below(rng, 8);
		any_ranges(&arena->args.read.range_stride, &arena->args.read.scope, arena, rng);
		break;
	case GRAFITE_IOC_LIST:
		arena->args.list = list_args(out, rng_below(rng, IDS));
		break;
	case GRAFITE_IOC_INFO:
		arena->args.info.size = sizeof(arena->args.info);
		break;
	case GRAFITE_IOC_OCCUPANCY:
		arena->args.occupancy = (struct grafite_ioc_occupancy){
			sizeof(arena->args.occupancy), GRAFITE_OCCUPANCY_TRUST, 0,
			address_of(memcpy(arena->in.bytes, image, image_size)), image_size
		};
		break;
	default:
		prepare_short(request, arena, rng);
	}
}

/* A spoiled pointer must not lead the kernel's output into the model's memory. */
static bool is_output_pointer(unsigned long request, size_t word)
{
	const size_t offset = word / 2 * sizeof(__u64);

	if (request == GRAFITE_IOC_READ)
		return offset == offsetof(struct grafite_ioc_read, spans) ||
		       offset == offsetof(struct grafite_ioc_read, buffer);
	if (request == GRAFITE_IOC_QUERY)
		return offset == offsetof(struct grafite_ioc_query, spans) ||
		       offset == offsetof(struct grafite_ioc_query, blocks);
	if (request == GRAFITE_IOC_KEYSPACES)
		return offset == offsetof(struct grafite_ioc_keyspaces, keyspaces);
	if (request == GRAFITE_IOC_DESCRIBE)
		return offset == offsetof(struct grafite_ioc_describe, buffer);
	return request == GRAFITE_IOC_LIST && offset == offsetof(struct grafite_ioc_list, extents);
}

static void spoil(struct arena *arena, unsigned long request, size_t size, uint64_t *rng)
{
	const size_t word = rng_below(rng, size / sizeof(uint32_t));
	const __u64 pointers[] = { 0,
				   8,
				   -(__u64)PAGE,
				   address_of(arena + 1) - 512,
				   address_of(arena + 1) - 1,
				   address_of(&arena->args) };

	if (is_output_pointer(request, word) || rng_one_in(rng, 8))
		memcpy(&arena->args.words[word & ~1UL], &pointers[rng_below(rng, COUNT(pointers))],
		       sizeof(*pointers));
	else
		arena->args.words[word] = odd_number(rng, arena->args.words[word]);
}

static void attempt(int handle, unsigned long request, struct arena *arena)
{
	static const bool documented[] = {
		[0] = true,	     [EAGAIN] = true,	 [EBADF] = true,  [EBADMSG] = true,
		[EBUSY] = true,	     [ECANCELED] = true, [EDOM] = true,	  [EDQUOT] = true,
		[EEXIST] = true,     [EFAULT] = true,	 [EINVAL] = true, [EISCONN] = true,
		[EMSGSIZE] = true,   [ENODATA] = true,	 [ENOENT] = true, [ENOMEM] = true,
		[EOPNOTSUPP] = true, [ERANGE] = true,	 [E2BIG] = true,  [EPROTONOSUPPORT] = true,
		[ENOLCK] = true,
	};
	const unsigned int error = -call(handle, request, &arena->args);

	CHECK_EQ(error < COUNT(documented) && documented[error] ? 0 : error, 0);
	nr_calls++;
	nr_accepted += !error;
}

static void *mutator(void *context)
{
	static atomic_uint next;
	struct arena *arena = arenas[next++];
	int handle = open_handle(STORE_PATH, O_RDWR);

	for (uint64_t *rng = context; !finished;) {
		const unsigned long request =
			GRAFITE_IOC_BIND + rng_below(rng, GRAFITE_IOC_MARK + 1 - GRAFITE_IOC_BIND);
		const int chosen = rng_one_in(rng, 8) ? store.handle : handle;
		size_t size;

		prepare(request, arena, rng);
		size = arena->args.words[0];
		/* A query's first call gives a real cursor to spoil. */
		if (request == GRAFITE_IOC_QUERY)
			attempt(chosen, request, arena);
		while (rng_one_in(rng, 2))
			spoil(arena, request, size, rng);
		attempt(chosen, request, arena);

		if (rng_one_in(rng, 100))
			overwrite(rng_below(rng, IDS) * PAGE, 512);
		if (rng_one_in(rng, 50)) {
			close(handle);
			handle = open_handle(STORE_PATH, O_RDWR);
		}
	}
	close(handle);
	return NULL;
}

static void *scribbler(void *rng)
{
	for (; !finished; usleep(500)) {
		volatile char *bytes = arenas[rng_below(rng, MUTATORS)]->in.bytes;

		for (int i = 0; i < 20; i++) {
			const size_t at = rng_below(rng, image_size);

			bytes[at] ^= 0x80;
			sched_yield();
			bytes[at] ^= 0x80;
		}
	}
	return NULL;
}

/* At 64 bits these filters are exact, so the model knows each answer. */
static void check_model(uint64_t keys[IDS][MODEL_KEYS], struct grafite_result **result,
			uint64_t *rng)
{
	const struct grafite_request request = { .size = sizeof(request),
						 .keyspace = MODEL_KEYSPACE };
	const uint64_t lo = rng_below(rng, 3000);
	const struct grafite_range range = grafite_range_of(0, lo, lo + rng_below(rng, 60));
	uint32_t wanted = 0, got = 0;

	for (size_t id = 0; id < IDS; id++)
		for (size_t i = 0; i < MODEL_KEYS; i++)
			wanted |= (keys[id][i] >= lo && keys[id][i] <= range.hi.key) << id;
	CHECK_EQ(grafite_query(store.device, &request, &range, 1, result), 0);
	for (size_t i = 0; i < (*result)->nr_spans; i++)
		got |= 1U << (*result)->spans[i].id;
	CHECK_EQ(got, wanted);
	nr_checked++;
}

static void *modeller(void *rng)
{
	const int handle = open_handle(STORE_PATH, O_RDWR);
	struct grafite_result *result = NULL;
	uint64_t keys[IDS][MODEL_KEYS];

	for (uint64_t round = 0; !finished; round++) {
		const uint64_t id = round < IDS ? round : rng_below(rng, IDS);
		struct grafite_ioc_stage args = keys_args(id, MODEL_OFFSET, keys[id], MODEL_KEYS);
		struct grafite_ioc_commit change = commit_args(&id, round >= IDS);
		int err;

		for (size_t i = 0; i < MODEL_KEYS; i++)
			keys[id][i] = rng_below(rng, 3000);
		args.bits = GRAFITE_MAX_BITS;
		change.keyspace = MODEL_KEYSPACE;
		/* A mutator's false image size counts against the cap for a moment. */
		WAIT_UNTIL((err = stage(handle, args)) != -EDQUOT);
		CHECK_EQ(err, 0);
		WAIT_UNTIL((err = call(handle, GRAFITE_IOC_COMMIT, &change)) != -EDQUOT);
		CHECK_EQ(err, 0);
		for (int i = 0; i < 10 && round >= IDS; i++)
			check_model(keys, &result, rng);
	}
	close(handle);
	return NULL;
}

static void load_any_line(uint64_t *rng)
{
	static const char *const words[] = { "0",	    "2",  "4",		"max_memory",
					     "plain_reads", "on", "off",	"observe",
					     "1",	    "-1", "4294967298", "%s",
					     "\\",	    DISK, "99999999" };
	char line[256] = DISK " 0 4 max_memory 99999999 plain_reads on";
	int err;

	strchrnul(line + rng_below(rng, strlen(line)), ' ')[0] = 0;
	while (strlen(line) < 200 && !rng_one_in(rng, 3))
		strcat(strcat(line, " "), words[rng_below(rng, COUNT(words))]);
	err = mapper_load(OTHER, "0 %u grafite %s", odd_number(rng, 131072), line);
	CHECK_EQ(err == -EINVAL || err == -EDQUOT || err == -EBUSY ? 0 : err, 0);
	nr_tables++;
}

/* Every table that goes live here takes the catalog over. */
static void *administrator(void *rng)
{
	static const char *const modes[] = { "off", "observe", "on" };

	while (!finished) {
		for (int i = 0; i < 5; i++)
			load_any_line(rng);
		mapper_set(STORE, STORE_TABLE DISK " 0 4 max_memory 16777216 plain_reads %s",
			   modes[rng_below(rng, COUNT(modes))]);
		CHECK(*mapper_line(DM_DEVICE_STATUS, STORE));
	}
	return NULL;
}

static void *line_loader(void *rng)
{
	for (; !finished; usleep(20000))
		load_any_line(rng);
	return NULL;
}

/* What follows it faults, as far as any READ reaches. */
static struct arena *new_arena(void)
{
	struct arena *arena = mmap(NULL, sizeof(*arena) + GRAFITE_MAX_READ_SIZE, PROT_NONE,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(arena != MAP_FAILED && !mprotect(arena, sizeof(*arena), PROT_READ | PROT_WRITE));
	return arena;
}

static void random_calls_break_nothing(void)
{
	static void *(*const roles[])(void *) = { mutator,  mutator,	   scribbler,
						  modeller, administrator, line_loader };
	const struct run run = { 1, 0, 100, 10, 200 };
	uint64_t seed = setting("SEED", 1), states[COUNT(roles)];
	pthread_t threads[COUNT(roles)];

	store_create_from(STORE_TABLE DISK " 0 2 max_memory 16777216");
	CHECK_EQ(mapper_do(DM_DEVICE_CREATE, OTHER), 0);
	image = grafite_filter_image(run_filter(&run), &image_size);
	for (size_t i = 0; i < MUTATORS; i++)
		arenas[i] = new_arena();
	for (size_t i = 0; i < COUNT(roles); i++) {
		states[i] = rng_next(&seed);
		CHECK(!pthread_create(&threads[i], NULL, roles[i], &states[i]));
	}
	sleep(setting("FUZZ_SECONDS", 3));
	WAIT_UNTIL(nr_checked && nr_tables && nr_accepted);
	finished = true;
	for (size_t i = 0; i < COUNT(roles); i++)
		pthread_join(threads[i], NULL);

	store_close();
	store_open();
	CHECK_EQ(info_of(store.handle).nr_staged, 0);
	printf("# %llu calls, %llu accepted; %llu answers checked; %llu table lines\n", nr_calls,
	       nr_accepted, nr_checked, nr_tables);
}

static const struct tap_case cases[] = { TAP_CASE(random_calls_break_nothing) };

TAP_MAIN(cases, store_cleanup)
