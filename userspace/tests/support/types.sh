# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For each type: its name, three keys in order, and one among them that is none of them.

# shellcheck disable=SC2034
keys_of_each_type=(
	'u64 10 20 30 25'
	'i64 -30 -20 10 -5'
	'time 2026-04-01T01:00Z 2026-04-02T01:00Z 2026-04-04T01:00Z 2026-04-03T01:00Z'
	'ip 10.0.0.9 10.0.0.10 10.0.1.0 10.0.0.200'
	'bytes ann bob eve dan'
	'string customer-a customer-b customer-e customer-d'
)
