// SPDX-License-Identifier: MIT
/*
 * The library that grafite-rocksdb preloads. It stands in for RocksDB's Open functions, and sends
 * each call to the plug-in or on to RocksDB.
 *
 * It is loaded into every child of the program too, whatever RocksDB or C++ library those bring
 * along. So it needs only libc, and loads the plug-in once it has seen the right RocksDB.
 */
#include <climits>
#include <cstring>
#include <dlfcn.h>
#include <link.h>

#include "stand-ins.hh"

using grafite::Descriptors;
using grafite::Handles;
using grafite::Name;

/* As far as the symbols' names depend on it. Old versions take DB **, and new ones a unique_ptr. */
namespace rocksdb
{
/* Its destructor makes the callee build it in the caller's memory, so its members do not matter. */
class Status
{
      public:
	~Status();
};

#define DECLARE_OPENS(Place)                                                                   \
	static Status Open(const Options &, Name, Place);                                      \
	static Status Open(const DBOptions &, Name, const Descriptors &, Handles *, Place);    \
	static Status OpenForReadOnly(const Options &, Name, Place, bool);                     \
	static Status OpenForReadOnly(const DBOptions &, Name, const Descriptors &, Handles *, \
				      Place, bool);                                            \
	static Status OpenAsSecondary(const Options &, Name, Name, Place);                     \
	static Status OpenAsSecondary(const DBOptions &, Name, Name, const Descriptors &,      \
				      Handles *, Place)

class DB
{
      public:
	DECLARE_OPENS(DB **);
	DECLARE_OPENS(std::unique_ptr<DB> *);
};

Status DestroyDB(Name, const Options &, const Descriptors &);
} // namespace rocksdb

using namespace rocksdb;

namespace
{
struct Address {
	explicit Address(const void *address)
	{
		if (!dladdr1(address, &info, reinterpret_cast<void **>(&object), RTLD_DL_LINKMAP))
			object = nullptr;
	}

	bool is_in(const char *library) const
	{
		return object && !strncmp(basename(object->l_name), library, strlen(library));
	}

	Dl_info info = {};
	link_map *object = nullptr;
};

/* Searches the object and what it links. */
static void *symbol_of(const link_map *object, const char *name)
{
	void *const handle = object && *object->l_name ?
				     dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD) :
				     nullptr;
	void *const symbol = handle ? dlsym(handle, name) : nullptr;

	if (handle)
		dlclose(handle);
	return symbol;
}

/* RTLD_NEXT does not see a RocksDB that came by dlopen(), as with Python's modules. */
static void *original_of(const Address &stand_in, const Address &caller)
{
	const char *const name = stand_in.info.dli_sname;
	void *original = dlsym(RTLD_NEXT, name);

	if (!original)
		original = symbol_of(caller.object, name);
	for (link_map *next = stand_in.object->l_next; next && !original; next = next->l_next)
		original = symbol_of(next, name);
	return original;
}

/*
 * RocksDB's own layers, such as transactions, take what Open gives them for RocksDB's own class.
 * Its C API does not. The plug-in's calls are for RocksDB.
 */
static bool wants_filters(const Address &caller, const Address &original)
{
	if (!original.is_in("librocksdb.so") || caller.is_in("libgrafite-rocksdb.so"))
		return false;
	return caller.object != original.object ||
	       (caller.info.dli_sname && !strncmp(caller.info.dli_sname, "rocksdb_", 8));
}

static bool has_our_version(const Address &original)
{
	/* A std::string that is short enough to need no memory of its own. */
	struct ShortString {
		~ShortString()
		{
		}

		const char *text;
		size_t length;
		char buffer[16];
	};
	const auto version = reinterpret_cast<ShortString (*)(bool)>(
		symbol_of(original.object, "_ZN7rocksdb23GetRocksVersionAsStringB5cxx11Eb"));

	return grafite::is_built_for(version ? version(false).text : "(unknown)");
}

static const grafite::StandIns *load_plug_in(const Address &stand_in)
{
	const char *const own_path = stand_in.object->l_name;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%.*s../" PLUG_IN_SONAME, int(basename(own_path) - own_path),
		 own_path);

	void *const plug_in = dlopen(path, RTLD_NOW);
	void *const stand_ins = plug_in ? dlsym(plug_in, "grafite_rocksdb_stand_ins") : nullptr;

	if (!stand_ins)
		fprintf(stderr, "grafite-rocksdb: the program runs without filters: %s\n",
			dlerror());
	return static_cast<const grafite::StandIns *>(stand_ins);
}

template <class T> using Passed = std::conditional_t<std::is_class_v<T>, const T &, T>;

struct Route {
	/* It tells which function it is called from by its own return address. */
	__attribute__((noinline)) explicit Route(const void *return_address)
	{
		const Address stand_in(__builtin_return_address(0)), caller(return_address);

		original = original_of(stand_in, caller);
		if (wants_filters(caller, Address(original)) && has_our_version(Address(original)))
			plug_in = load_plug_in(stand_in);
	}

	template <class Member, class... Arguments>
	Status call(Member member, const Arguments &...arguments) const
	{
		if (plug_in)
			return (plug_in->*member)(arguments...);
		return reinterpret_cast<Status (*)(Passed<Arguments>...)>(original)(arguments...);
	}

	void *original;
	const grafite::StandIns *plug_in = nullptr;
};
} // namespace

#define STAND_IN(member, ...) \
	return Route(__builtin_return_address(0)).call(&grafite::StandIns::member, __VA_ARGS__)

#define DEFINE_OPENS(Place)                                                                  \
	Status DB::Open(const Options &options, Name name, Place db)                         \
	{                                                                                    \
		STAND_IN(open, options, name, db);                                           \
	}                                                                                    \
	Status DB::Open(const DBOptions &options, Name name, const Descriptors &families,    \
			Handles *handles, Place db)                                          \
	{                                                                                    \
		STAND_IN(open_families, options, name, families, handles, db);               \
	}                                                                                    \
	Status DB::OpenForReadOnly(const Options &options, Name name, Place db, bool no_wal) \
	{                                                                                    \
		STAND_IN(read_only, options, name, db, no_wal);                              \
	}                                                                                    \
	Status DB::OpenForReadOnly(const DBOptions &options, Name name,                      \
				   const Descriptors &families, Handles *handles, Place db,  \
				   bool no_wal)                                              \
	{                                                                                    \
		STAND_IN(read_only_families, options, name, families, handles, db, no_wal);  \
	}                                                                                    \
	Status DB::OpenAsSecondary(const Options &options, Name name, Name path, Place db)   \
	{                                                                                    \
		STAND_IN(secondary, options, name, path, db);                                \
	}                                                                                    \
	Status DB::OpenAsSecondary(const DBOptions &options, Name name, Name path,           \
				   const Descriptors &families, Handles *handles, Place db)  \
	{                                                                                    \
		STAND_IN(secondary_families, options, name, path, families, handles, db);    \
	}

DEFINE_OPENS(DB **)
DEFINE_OPENS(std::unique_ptr<DB> *)

Status rocksdb::DestroyDB(Name name, const Options &options, const Descriptors &families)
{
	STAND_IN(destroy, name, options, families);
}
