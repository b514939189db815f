/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM dm_grafite

#if !defined(GF_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define GF_TRACE_H

#include <linux/kdev_t.h>
#include <linux/tracepoint.h>

/* clang-format off */

TRACE_EVENT(grafite_query,
	    TP_PROTO(dev_t dev, u32 keyspace, u32 ranges, int result),
	    TP_ARGS(dev, keyspace, ranges, result),
	    TP_STRUCT__entry(__field(dev_t, dev)
			     __field(u32, keyspace)
			     __field(u32, ranges)
			     __field(u32, spans)
			     __field(int, error)),
	    TP_fast_assign(__entry->dev = dev;
			   __entry->keyspace = keyspace;
			   __entry->ranges = ranges;
			   __entry->spans = max(result, 0);
			   __entry->error = min(result, 0);),
	    TP_printk("dev=%u:%u keyspace=%u ranges=%u spans=%u error=%d",
		      MAJOR(__entry->dev), MINOR(__entry->dev), __entry->keyspace,
		      __entry->ranges, __entry->spans, __entry->error));

TRACE_EVENT(grafite_read,
	    TP_PROTO(dev_t dev, u32 keyspace, u32 spans, u64 bytes, int error),
	    TP_ARGS(dev, keyspace, spans, bytes, error),
	    TP_STRUCT__entry(__field(dev_t, dev)
			     __field(u32, keyspace)
			     __field(u64, bytes)
			     __field(u32, spans)
			     __field(int, error)),
	    TP_fast_assign(__entry->dev = dev;
			   __entry->keyspace = keyspace;
			   __entry->bytes = bytes;
			   __entry->spans = spans;
			   __entry->error = error;),
	    TP_printk("dev=%u:%u keyspace=%u spans=%u bytes=%llu error=%d",
		      MAJOR(__entry->dev), MINOR(__entry->dev), __entry->keyspace,
		      __entry->spans, __entry->bytes, __entry->error));

TRACE_EVENT(grafite_commit,
	    TP_PROTO(dev_t dev, u32 keyspace, u64 version, u32 extents, int error),
	    TP_ARGS(dev, keyspace, version, extents, error),
	    TP_STRUCT__entry(__field(dev_t, dev)
			     __field(u32, keyspace)
			     __field(u64, version)
			     __field(u32, extents)
			     __field(int, error)),
	    TP_fast_assign(__entry->dev = dev;
			   __entry->keyspace = keyspace;
			   __entry->version = version;
			   __entry->extents = extents;
			   __entry->error = error;),
	    TP_printk("dev=%u:%u keyspace=%u version=%llu extents=%u error=%d",
		      MAJOR(__entry->dev), MINOR(__entry->dev), __entry->keyspace,
		      __entry->version, __entry->extents, __entry->error));

TRACE_EVENT(grafite_stale,
	    TP_PROTO(dev_t dev, u32 keyspace, u64 id),
	    TP_ARGS(dev, keyspace, id),
	    TP_STRUCT__entry(__field(dev_t, dev)
			     __field(u32, keyspace)
			     __field(u64, id)),
	    TP_fast_assign(__entry->dev = dev;
			   __entry->keyspace = keyspace;
			   __entry->id = id;),
	    TP_printk("dev=%u:%u keyspace=%u id=%llu",
		      MAJOR(__entry->dev), MINOR(__entry->dev), __entry->keyspace,
		      __entry->id));

/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH base
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
