# SPDX-License-Identifier: MIT

CORE_SOURCES := $(wildcard kmod/core/*.c kmod/core/*/*.c)
LIB_SOURCES := $(wildcard userspace/lib/*.c userspace/lib/*/*.c userspace/lib/*/*/*.c) $(CORE_SOURCES)
LIB_LIBS := -lz -lblkid -ldevmapper
SONAME := libgrafite.so.1

# As in the kernel, the core gets no floating-point or vector registers.
KERNEL_RULES := $(if $(filter x86_64-% i686-% aarch64-%,$(shell $(CC) -dumpmachine 2>/dev/null)), \
	-mgeneral-regs-only)

$(call objects,$(LIB_SOURCES)) $(call checked,$(LIB_SOURCES)): LOCAL_FLAGS += -fPIC -Ikmod \
	-fno-semantic-interposition
$(call objects,$(CORE_SOURCES)): LOCAL_FLAGS += $(KERNEL_RULES)

build/libgrafite.a: $(call objects,$(LIB_SOURCES))
build/san/libgrafite.a: $(call checked,$(LIB_SOURCES))
build/libgrafite.a build/san/libgrafite.a:
	rm -f $@
	$(AR) rcs $@ $^

build/libgrafite.so: $(call objects,$(LIB_SOURCES)) userspace/lib/libgrafite.map
	$(LINK) -shared -Wl,-z,defs,-soname,$(SONAME),--version-script,$(filter %.map,$^) \
		$(filter %.o,$^) $(LIB_LIBS) -o $@
	ln -sf libgrafite.so build/$(SONAME)
