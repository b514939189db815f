# SPDX-License-Identifier: MIT

.PHONY: soak-model soak-model-6.12 soak-model-kasan soak-model-native

MODEL_SOURCES := $(wildcard userspace/tests/model/*.c)

$(call objects,$(MODEL_SOURCES)) $(call checked,$(MODEL_SOURCES)): \
	LOCAL_FLAGS += -Iuserspace/tests/support/guest

build/model: $(call objects,$(MODEL_SOURCES)) build/libgrafite.a
	$(LINK) $^ $(LIB_LIBS) -o $@

build/san/model: $(call checked,$(MODEL_SOURCES)) build/san/libgrafite.a
	$(LINK) $(SANITIZE) $^ $(LIB_LIBS) -o $@

test-programs: build/model build/san/model

soak: soak-model

soak-model:
	scripts/setup kernel
	$(MAKE) $(JOBS) tools build/model build/san/model
	$(MAKE) $(JOBS) -k soak-model-6.12 soak-model-kasan soak-model-native

soak-model-6.12:
	scripts/vm --timeout 86400 -- env ROUNDS=30 SEED=$(or $(SEED),1) \
		userspace/tests/guest/model/store.sh

soak-model-kasan:
	scripts/vm --kernel test --timeout 86400 -- env ROUNDS=5 SEED=$(or $(SEED),1) \
		sh -c 'userspace/tests/guest/model/store.sh && userspace/tests/guest/zz-leaks.sh'

soak-model-native:
	ROUNDS=500 SEED=$(or $(SEED),1) userspace/tests/native/model/store.sh
