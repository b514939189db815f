#!/bin/bash
# SPDX-License-Identifier: MIT
# The quick form of `make experiments`.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

# meets CHECKS EXPERIMENT...: it makes that many checks, and misses none.
meets() {
	experiment --quick "${@:2}" | tee table
	same "$(grep -c '^# ok' table)" "$1"
}

test_rates_match_the_estimate_and_bucketing_collapses() {
	meets 3 rates
}

test_hashed_rate_ignores_correlation() {
	meets 2 correlation
}

test_rate_keeps_its_bound_at_any_bits() {
	meets 1 bits
}

test_no_seed_is_far_from_the_bound() {
	meets 3 seeds "$("$top/scripts/geoip")"
}

test_one_fitted_filter_serves_wide_ranges_and_near_ones() {
	meets 9 fitted "$("$top/scripts/geoip")"
}

test_fitted_with_no_tail_matches_or_beats_bucketing() {
	meets 4 tailless "$("$top/scripts/geoip")"
}

test_store_matches_its_references_and_tune_beats_them() {
	meets 15 store
}

test_best_prefix_follows_the_range_size() {
	meets 4 prefixes
}

tap_main "$@"
